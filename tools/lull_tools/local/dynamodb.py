"""The stack's tables in moto, called without moto's HTTP layer, with the TTL removals that moto lacks."""

import json
import threading
from functools import partial
from typing import Any

from moto.core.exceptions import JsonRESTError
from moto.core.utils import camelcase_to_underscores
from moto.dynamodb.models import dynamodb_backends
from moto.dynamodb.responses import DynamoHandler

from lull.store.table import key_of
from lull_tools.local.agenda import Agenda
from lull_tools.local.behaviour import Behaviour
from lull_tools.local.calls import Call, Reply
from lull_tools.local.invocation import Running
from lull_tools.local.stack import Properties
from lull_tools.local.tables import Change, LocalTable
from lull_tools.local.template import ACCOUNT, REGION

_DIRECT = {
    operation: getattr(DynamoHandler, camelcase_to_underscores(operation))
    for operation in (
        "BatchGetItem",
        "BatchWriteItem",
        "DeleteItem",
        "GetItem",
        "PutItem",
        "Query",
        "Scan",
        "UpdateItem",
    )
}
_NEVER_TOO_LARGE = 40  # items, for the 16 MB of one answer


class DynamoDB:
    def __init__(
        self,
        tables: dict[str, Properties],
        agenda: Agenda,
        running: Running,
        behaviour: Behaviour,
        lock: threading.RLock,
    ) -> None:
        self._agenda, self._behaviour, self._lock = agenda, behaviour, lock
        self.tables = {name: LocalTable(name, tables[name], running, behaviour) for name in tables}  # type: ignore[abstract]
        dynamodb_backends[ACCOUNT][REGION].tables.update(self.tables)
        self._handler = DynamoHandler()
        self._handler.current_account, self._handler.region = ACCOUNT, REGION
        for name, table in self.tables.items():
            if (ttl := tables[name].get("TimeToLiveSpecification", {})).get("Enabled"):
                table.ttl = {"TimeToLiveStatus": "ENABLED", "AttributeName": ttl["AttributeName"]}
                table.listeners.append(partial(self._plan_removal, table, ttl["AttributeName"]))

    def __call__(self, call: Call) -> Reply | None:
        if call.operation not in _DIRECT:
            return None
        self._handler.body = self._handler.params = call.params
        try:
            result = self._read_plainly(call) or _DIRECT[call.operation](self._handler).result
        except JsonRESTError as refusal:
            return Reply(json.loads(refusal.description), refusal.code)
        for name, asked in call.params["RequestItems"].items() if call.operation == "BatchGetItem" else ():
            if not asked.get("ConsistentRead") and (lag := self._behaviour.read_lag()):
                result["Responses"][name] = self.tables[name].as_of(
                    map(key_of, asked["Keys"]), call.invocation.now - lag
                )
        return Reply(result)

    def _read_plainly(self, call: Call) -> dict[str, Any] | None:
        """A BatchGetItem that is well within every limit. moto would copy each item three times."""
        if call.operation != "BatchGetItem" or len(asked := call.params["RequestItems"]) != 1:
            return None
        [(name, wanted)] = asked.items()
        if name not in self.tables or set(wanted) - {"Keys", "ConsistentRead"}:
            return None
        keys = {(key.get("pk", {}).get("S"), key.get("sk", {}).get("S")) for key in wanted["Keys"] if len(key) == 2}
        if not (0 < len(keys) == len(wanted["Keys"]) <= _NEVER_TOO_LARGE and all(map(all, keys))):
            return None
        found = map(self.tables[name].images.get, map(key_of, wanted["Keys"]))
        return {"Responses": {name: [dict(image) for image in found if image]}, "UnprocessedKeys": {}}

    def _plan_removal(self, table: LocalTable, attribute: str, change: Change) -> None:
        value = (change.new or {}).get(attribute, {})
        if "N" in value and value != (change.old or {}).get(attribute):
            keys = change.keys

            def remove() -> None:
                with self._lock:
                    table.expire(keys, attribute, value)

            self._agenda.add(max(float(value["N"]), change.at) + self._behaviour.ttl_delay(), remove)
