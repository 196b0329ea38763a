"""What the tests of fingerprints share."""


def workspace(project, *words, **options):
    return project.json("fingerprint", *words, **options)["workspace"]


def packages(project, *words, **options):
    return project.json("fingerprint", *words, **options)["packages"]


def files(project, *words, **options):
    """The names of the files in the work tree's fingerprint."""
    inputs = project.json("fingerprint", "--explain", *words, **options)["inputs"]["workspace"]
    return {item["name"] for item in inputs if item["kind"] == "file"}


def shell(project, script, **options):
    return project.execute("sh", "-ec", script, **options)
