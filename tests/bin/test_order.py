from hypothesis import given
from hypothesis import strategies as st

from bridge.bin.order import insertion, slots_in

groups = st.sets(st.integers(0, 29).map(str), max_size=20)


@given(st.lists(st.tuples(st.sampled_from(["bin", "restore", "create"]), groups), max_size=12))
def test_whatever_is_binned_and_restored_the_order_comes_back(steps):
    original = [str(number) for number in range(30)]
    present, binned = list(original), {}
    for action, group in steps:
        if action == "bin":
            binned |= slots_in(present, binned, group & set(present))
            present = [each for each in present if each not in group]
        elif action == "restore":
            present = insertion(present, binned, group & binned.keys()).apply(present)
            binned = {each: slot for each, slot in binned.items() if each not in group}
        else:
            original.insert(0, new := f"new {len(original)}")
            present.insert(0, new)
        assert present == [each for each in original if each not in binned]


def test_when_its_followers_are_gone_it_goes_after_its_predecessor():
    binned = slots_in(list("abcdefghij"), {}, {"e"})
    assert insertion(["d", "j"], binned, {"e"}).apply(["d", "j"]) == ["d", "e", "j"]
