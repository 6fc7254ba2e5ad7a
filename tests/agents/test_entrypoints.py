"""Entrypoints that are not plain functions."""

DECORATED = """
def counted(function):
    def wrapper(*args, **kwargs):
        wrapper.calls += 1
        return function(*args, **kwargs)
    wrapper.calls = 0
    return wrapper

@counted
@counted
async def answer(text, row):
    return f"{text} {row['id']}"
"""


def test_a_decorator_that_hides_the_signature(project):
    project.suite(DECORATED, samples=1, assertions=[{"equals": "hello a"}])
    finished = project.run()
    assert finished.code == 0, finished.output


def test_a_class_is_not_graded_by_its_fields(project):
    project.suite("import dataclasses\n@dataclasses.dataclass\nclass answer:\n    name: str = 'bot'")
    finished = project.run()
    assert (finished.code, "It is a class" in finished.stderr) == (2, True)
