"""Run a command, and write down how long it spent in one function of the API.

python -m benchmarks.inside FUNCTION FILE matchdb ARGUMENT...

So a step that can be done only once is timed both as a command and as a function.
"""

import sys
import time
from pathlib import Path

from matchdb_assets import api, cli


def main() -> None:
    _, name, file, *sys.argv = sys.argv
    function = getattr(api, name)

    def timed(*args: object, **options: object) -> object:
        start = time.perf_counter()
        result = function(*args, **options)
        Path(file).write_text(str(time.perf_counter() - start))
        return result

    for module in (api, sys.modules[function.__module__]):
        setattr(module, name, timed)
    cli.main()


if __name__ == "__main__":
    main()
