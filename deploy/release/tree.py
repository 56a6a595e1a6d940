"""Files in memory, and tar archives of them whose bytes depend on nothing else."""

import gzip
import io
import tarfile
from dataclasses import dataclass
from pathlib import PurePosixPath


@dataclass(frozen=True)
class File:
    content: bytes
    mode: int = 0o644


@dataclass(frozen=True)
class Link:
    target: str


@dataclass(frozen=True)
class Folder:
    mode: int = 0o755
    owner: int = 0  # And group.


# By relative path. The folders on the way to an entry need not be listed.
type Tree = dict[str, File | Link | Folder]


def under(folder: str, tree: Tree) -> Tree:
    return {f"{folder}/{path}": entry for path, entry in tree.items()}


def to_tar(tree: Tree) -> bytes:
    folders: Tree = {str(parent): Folder() for path in tree for parent in PurePosixPath(path).parents[:-1]}
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=tarfile.PAX_FORMAT) as tar:
        for path, entry in sorted((folders | tree).items()):
            header, content = tarfile.TarInfo(path), b""
            match entry:
                case File(content, mode):
                    header.size, header.mode = len(content), mode
                case Link(target):
                    header.type, header.linkname, header.mode = tarfile.SYMTYPE, target, 0o777
                case Folder(mode, owner):
                    header.type, header.mode, header.uid, header.gid = tarfile.DIRTYPE, mode, owner, owner
            tar.addfile(header, io.BytesIO(content))
    return out.getvalue()


def compress(data: bytes) -> bytes:
    return gzip.compress(data, compresslevel=6, mtime=0)
