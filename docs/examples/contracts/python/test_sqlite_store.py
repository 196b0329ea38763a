import uuid

import pytest
import truegreen
from sqlite_store import Store


class Harness:
    @pytest.fixture(autouse=True)
    def use_folder(self, tmp_path):
        self.folder = tmp_path

    def new_store(self):
        return Store(self.folder / f"{uuid.uuid4()}.db")

    def reopen(self, store):
        store.close()
        return Store(store.path)


class TestSteps(Harness, truegreen.StepStoreContract):
    pass


class TestSessions(Harness, truegreen.SessionStoreContract):
    pass
