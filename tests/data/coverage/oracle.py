# For gdb: runs the program afresh on each file in $CORPUS, stops it at exit(), and dumps each table that
# the linker's symbols mark to $OUT/SHA256/MODULE.cov.
import hashlib
import os
import re

import gdb


def addresses(symbol):
    listing = gdb.execute(f"info variables ^{symbol}$", to_string=True)
    return sorted(int(address, 16) for address in re.findall(r"^(0x\w+)", listing, re.M))


gdb.execute("set breakpoint pending on")
gdb.execute("break exit")
for entry in os.scandir(os.environ["CORPUS"]):
    gdb.execute(f"run {entry.path} 2>/dev/null")
    with open(entry.path, "rb") as file:
        folder = os.path.join(os.environ["OUT"], hashlib.sha256(file.read()).hexdigest())
    os.makedirs(folder, exist_ok=True)
    for start, stop in zip(addresses("__start___sancov_cntrs"), addresses("__stop___sancov_cntrs")):
        module = gdb.solib_name(start) or gdb.current_progspace().filename
        gdb.execute(f"dump binary memory {folder}/{os.path.basename(module)}.cov {start} {stop}")
    gdb.execute("kill")
