"""Two games' libraries in one process, loaded as carelessly as can be."""

import ctypes

from support import given

INVALID_ARGUMENT = 3


class Schema(ctypes.Structure):
    """The start of a tactus_schema."""

    _fields_ = [("fingerprint", ctypes.c_uint64), ("game", ctypes.c_char_p)]


def own_game(library):
    games = ctypes.POINTER(Schema)()
    assert library.tactus_get_games(ctypes.byref(games), ctypes.byref(ctypes.c_uint32())) == 0
    return games[0].game


def test_each_library_keeps_its_own_game_and_handles():
    stock, arena = (ctypes.CDLL(str(given(name)), mode=ctypes.RTLD_GLOBAL) for name in ["STOCK", "ARENA"])
    assert (own_game(stock), own_game(arena)) == (b"tactus", b"arena")

    first, second = ctypes.c_uint32(), ctypes.c_uint32()
    assert stock.tactus_create(ctypes.byref(first)) == 0
    assert arena.tactus_create(ctypes.byref(second)) == 0
    assert arena.tactus_destroy(first) == INVALID_ARGUMENT
    assert stock.tactus_destroy(first) == 0
    assert arena.tactus_destroy(second) == 0
