from tests.service.reference import PAGE, generate


def test_the_api_reference_is_current():
    assert PAGE.read_text("utf-8") == generate(), "run: python -m tests.service.reference"
