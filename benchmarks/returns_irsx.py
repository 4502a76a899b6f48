"""IRSx on a folder of returns, run by the Python that has it. Prints a JSON line for each."""

import json
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path

from irsx.xmlrunner import XMLRunner

runner = XMLRunner()
for path in sorted(Path(sys.argv[1]).iterdir()):
    start = time.process_time()
    with redirect_stdout(None):
        try:
            # Given a file, it downloads nothing.
            result = runner.run_filing("201900079349100050", filepath=str(path)).get_result()
        except Exception:
            result = None
    seconds = time.process_time() - start
    print(json.dumps({"member": path.name, "cpu_seconds": seconds, "result": result}))
