from lull.domain.message import Content


def test_a_value_is_the_same_however_it_was_made():
    checked = Content(shared="a")
    for made in (Content.of_all({"detail": None, "shared": "a"}), Content().but(shared="a")):
        assert (made, hash(made)) == (checked, hash(checked))
        assert made.model_dump_json(exclude_defaults=True) == '{"shared":"a"}'
