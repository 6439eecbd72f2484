"""The versions on which results depend: those of some packages, and of the built-in programs."""

RECORDED_PACKAGES = ("numpy", "numba", "llvmlite", "scipy")
"""environment.toml has their versions, so a function's use of their files is not observed."""

BUILT_IN_VERSIONS = {
    "list-search": "a492976920d83d10540cf0e349898f6e1e91001454fd0244ed01194b82694a2e",
    "coloring": "7e32a8a1ab151ac5ef323998a480cccd7dd162586b41b9a6ea9181ffac409f54",
    "sorting": "b6d6ea26fec28c2a332b7115da1962769729a4a7c585699b3cc5fcc26ce6168f",
    "dot": "ea0a1f76109cb85258c08e84a7d33a7af6572fad43de370da91eb80c599b40bf",
    "stream": "676d0eb7db4fd31cc359b29c430578052db9ca92d8c26e4bab6506e0f4c1b1d3",
    "dgemm": "860630e1d386ab1a86c2d815e8e70e61a34049ff138adf0654af334da1546302",
    "linpack": "d38fcf82a10a1af9a9c5f661fabd34080579ff5ede226ff0ac3d529acaf5b878",
    "ptrans": "a578ba8b1001145d04646fb5c41f14badddc8911be0c8d340010c9813d19f042",
    "graph500": "e68340e18409dfac57ffbde8bdfb6cf64c53193ca2078f0408353e8ab3b959ac",
    "machine": "44af3bf94d055d7cfa6040df2c5a340af56f22e90aa3ba69795c0767ccbd5aa7",
}
"""Give a built-in a new version, any new text, when an edit changes its counts or what it times.

Its older runs then refuse to resume. The first versions are the source hashes that format 1 stored.
"""
