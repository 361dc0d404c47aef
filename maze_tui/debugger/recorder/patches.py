"""Changes to other people's modules and classes, which a notebook's kernel needs undone."""

import importlib.machinery
import sys
from typing import Any, Callable

_MISSING = object()


class Patches:
    """The attributes that have been set, with what each was before."""

    def __init__(self) -> None:
        self._originals: "list[tuple[Any, str, Any]]" = []

    def set(self, owner: Any, name: str, value: Any) -> None:
        self._originals.append((owner, name, vars(owner).get(name, _MISSING)))
        setattr(owner, name, value)

    def on_import(self, by_module: "dict[str, Callable[[Any], None]]") -> None:
        """Give each module to its function, as soon as it has loaded."""
        for name in [name for name in by_module if name in sys.modules]:
            by_module[name](sys.modules[name])
        sys.meta_path.insert(0, AfterImport(by_module))

    def undo(self) -> None:
        sys.meta_path[:] = [each for each in sys.meta_path if not isinstance(each, AfterImport)]
        while self._originals:
            owner, name, original = self._originals.pop()
            if original is _MISSING:
                delattr(owner, name)
            else:
                setattr(owner, name, original)


class AfterImport:
    """A finder that finds nothing of its own, but patches some modules once they have loaded."""

    def __init__(self, patches: "dict[str, Callable[[Any], None]]") -> None:
        self.patches = patches

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in self.patches:
            return None
        others = [each for each in sys.meta_path if each is not self and hasattr(each, "find_spec")]
        spec = next(filter(None, (each.find_spec(name, path, target) for each in others)), None)
        if spec is None and name == "maze_tui":  # `record` works where maze-tui is not installed
            return importlib.machinery.ModuleSpec(name, _Patching(None, self.patches[name]))  # type: ignore[arg-type]
        if spec and spec.loader:
            spec.loader = _Patching(spec.loader, self.patches[name])  # type: ignore[assignment]
        return spec


class _Patching:
    def __init__(self, loader: Any, patch: "Callable[[Any], None]") -> None:
        self.loader, self.patch = loader, patch

    def create_module(self, spec: Any) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self.loader
        if self.loader:
            self.loader.exec_module(module)
        self.patch(module)
