"""Each public function of landscapes refuses a wrong argument by its name."""

import public_api
import pytest
from support.arguments import argument_faults
from support.scenarios import small

PUBLIC = public_api.public_objects("workbench.landscapes")
BASELINES = {"workbench.landscapes.build": {"scenario": small()}}


@pytest.mark.parametrize("name", PUBLIC)
def test_a_wrong_argument_is_refused_by_name(name):
    assert argument_faults(PUBLIC[name], BASELINES[name]) == []
