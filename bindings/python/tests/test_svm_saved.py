"""Models that were trained on a table."""

from pathlib import Path

import pandas as pd
import pytest
from kernwerk import SavedSVM

# kernwerk svm-train --label kind, on the first 60 rows of the tutorial's table.
MODEL = Path(__file__).with_name("fixtures") / "fruit.model"
FRUIT = pd.DataFrame({"colour": ["red", "green", "yellow"], "width_mm": [74, 58.5, 88], "weight_g": [None, 170, 290]})
KINDS = ["apple", "pear", "quince"]


@pytest.mark.filterwarnings("error")
def test_a_frame_and_its_file_give_the_class_names(device, tmp_path):
    model = SavedSVM(MODEL, device=device)
    FRUIT.to_csv(tmp_path / "new.csv", index=False, sep=";")
    assert model.predict(tmp_path / "new.csv").tolist() == KINDS
    assert model.predict(FRUIT[FRUIT.columns[::-1]]).tolist() == KINDS


@pytest.mark.parametrize("colour", ["Total", "# red", 'a "b", c\nd'])
def test_no_row_of_a_frame_is_left_out(colour):
    with pytest.warns(UserWarning, match="colour"):
        assert len(SavedSVM(MODEL).predict(FRUIT.assign(colour=["red", "green", colour]))) == 3


def test_a_missing_column_is_named():
    with pytest.raises(ValueError, match="width_mm"):
        SavedSVM(MODEL).predict(FRUIT.drop(columns="width_mm"))
