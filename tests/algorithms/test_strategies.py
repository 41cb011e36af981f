import veracity


def test_a_sum_of_no_numbers_is_not_zero():
    rows = [(s, f"o{n}", str(100 * n + ord(s))) for s in "ab" for n in range(1, 9)]
    result = veracity.fuse([*rows, ("a", "z", "a great many")], type="number", strategy="sum")
    assert result.values["value"].gather([0, -1]).to_list() == ["395", "a great many"]


def test_attributes_that_follow_one_strategy_share_a_note():
    rows = [(s, "o", name, ord(s)) for s in "ab" for name in ("height", "width")]
    result = veracity.fuse(rows, type="number", strategy="max")
    assert result.values["value"].to_list() == [98, 98]
    assert "'height', 'width' follow the strategy max" in result.summary()
