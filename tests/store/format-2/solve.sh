case $1$2 in slow3.cnf) sleep 9;; slow2.cnf) echo broken >&2; exit 1;; esac
echo answer=SAT; echo "steps=$((${#1} * 10 + $3))"
