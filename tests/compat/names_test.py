import names
import pytest


@pytest.fixture(scope="module")
def current():
    return names.current()


def test_no_released_name_is_gone_or_changed(current):
    assert not names.recorded() - current


def test_every_name_is_recorded(current):
    assert not current - names.recorded(), "run tests/compat/update.sh"
