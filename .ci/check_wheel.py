"""Fail if the wheel lacks a file of the package or of its sample."""

import subprocess
import sys
import zipfile

tracked = subprocess.check_output(["git", "ls-files", "warehouse", "data"], text=True).splitlines()
expected = {
    "warehouse/sample/" + name.removeprefix("data/") if name.startswith("data/") else name
    for name in tracked
}
if missing := sorted(expected.difference(zipfile.ZipFile(sys.argv[1]).namelist())):
    sys.exit(f"not in the wheel: {', '.join(missing)}")
print(f"The wheel holds all {len(expected)} files.")
