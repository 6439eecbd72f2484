from tuiexp.cli import main

main()
