"""Started as a script, since the agent's environment has no evalkit."""

import sys
from importlib import import_module
from types import ModuleType

if __name__ == "__main__":
    # Under a name of its own, so that none of our modules can shadow one of the agent's.
    package = sys.modules["_evalkit_worker"] = ModuleType("_evalkit_worker")
    package.__path__ = [__file__.rpartition("/")[0]]
    sys.path[:] = [folder for folder in sys.path if folder not in package.__path__]
    import_module("_evalkit_worker.serve").main()
