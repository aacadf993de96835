"""Usage: python3 zip_wheel.py FOLDER WHEEL

Lists the files of a staged wheel in its RECORD, and zips them with their modes.
"""

import base64
import csv
import hashlib
import sys
import zipfile
from pathlib import Path

folder, wheel = map(Path, sys.argv[1:])
files = sorted(path for path in folder.rglob("*") if path.is_file())
record = next(folder.glob("*.dist-info")) / "RECORD"

with record.open("w", newline="") as text:
    rows = csv.writer(text, lineterminator="\n")
    for file in files:
        content = file.read_bytes()
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        rows.writerow([file.relative_to(folder), f"sha256={digest}", len(content)])
    rows.writerow([record.relative_to(folder), "", ""])

with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
    for file in [*files, record]:
        archive.write(file, file.relative_to(folder))
