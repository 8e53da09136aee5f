"""Reads a CloudFormation template, and resolves its parameters, conditions and intrinsic functions."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from lull.config.vocabulary import Refused
from lull.config.wording import quote, suggest
from lull.config.yaml_file import explain_yaml
from lull_tools.refusals import refusing_unless

ACCOUNT = "123456789012"
REGION = "us-east-1"
STACK = "lull"

_NO_VALUE = object()
_PSEUDO_PARAMETERS = {
    "AWS::AccountId": ACCOUNT,
    "AWS::NoValue": _NO_VALUE,
    "AWS::Partition": "aws",
    "AWS::Region": REGION,
    "AWS::StackId": f"arn:aws:cloudformation:{REGION}:{ACCOUNT}:stack/{STACK}/00000000-0000-4000-8000-000000000000",
    "AWS::StackName": STACK,
    "AWS::URLSuffix": "amazonaws.com",
}
_ARN_PREFIXES = {
    "AWS::DynamoDB::Table": "table/",
    "AWS::Events::EventBus": "event-bus/",
    "AWS::Events::Rule": "rule/",
    "AWS::SecretsManager::Secret": "secret:",
    "AWS::Serverless::Function": "function:",
}


def arn(service: str, resource: str) -> str:
    return f"arn:aws:{service}:{REGION}:{ACCOUNT}:{resource}"


def queue_url(name: str) -> str:
    return f"https://sqs.{REGION}.amazonaws.com/{ACCOUNT}/{name}"


def name_in(identifier: str) -> str:
    """The resource's own name, from its ARN, its URL or the name itself."""
    return re.split("[:/]", identifier)[-1]


class _Loader(yaml.CSafeLoader):
    pass


def _long_form(loader: Any, tag: str, node: yaml.Node) -> dict[str, Any]:
    value = loader.construct_scalar(node) if node.id == "scalar" else getattr(loader, f"construct_{node.id}")(node)  # type: ignore[attr-defined]
    if tag == "GetAtt" and isinstance(value, str):
        value = value.split(".", 1)
    return {tag if tag in ("Ref", "Condition") else f"Fn::{tag}": value}


_Loader.add_multi_constructor("!", _long_form)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)  # as in `Version: 2012-10-17`


class _StrictLoader(_Loader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"{quote(key.value)} is repeated", problem_mark=key.start_mark)
            seen.add(key.value)
        return super().construct_mapping(node, deep)


@dataclass(frozen=True, eq=False)
class Source:
    """A template as it is written, or as a project's stack.yaml leaves it. Nothing may change its contents."""

    template: Path  # Relative paths start from its folder.
    path: Path  # what an error names
    document: dict[str, Any]
    values: Mapping[str, str] = field(default_factory=dict)  # of parameters
    libraries: tuple[str, ...] = ()  # for the layer


def contents(path: Path) -> bytes:
    with refusing_unless(path, "read"):
        return path.read_bytes()


def read(path: Path) -> dict[str, Any]:
    return source_of(path).document


def source_of(template: Path | Source) -> Source:
    return template if isinstance(template, Source) else parse(template, contents(template))


def parse_yaml(path: Path, text: bytes, *, strict: bool = False) -> Any:
    """A tag such as `!Sub` gives its long form. With `strict`, no key may be repeated."""
    try:
        return yaml.load(text, _StrictLoader if strict else _Loader)
    except yaml.MarkedYAMLError as error:
        raise Refused(f"{path}: {explain_yaml(error, text)}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise Refused(f"{path}: is not valid YAML: {str(error).splitlines()[0]}") from None


@lru_cache(maxsize=16)
def parse(path: Path, text: bytes) -> Source:
    source = parse_yaml(path, text)
    if not isinstance(source, dict) or not isinstance(source.get("Resources"), dict):
        raise Refused(f"{path}: has no Resources, so it is not a CloudFormation template")
    for section in ("Parameters", "Resources"):
        with blaming(path, section):
            for name, entry in source.get(section, {}).items():
                if not isinstance(entry, dict) or not isinstance(entry.get("Type"), str):
                    raise Refused(f"{path}: {section}: {name} has no Type")
    return Source(path, path, source)


def generated_prefixes(resources: Mapping[str, Any]) -> tuple[str, ...]:
    """SAM adds resources that a template may name but doesn't list, such as a function's role."""
    return "Serverless", *(name for name, each in resources.items() if each["Type"].startswith("AWS::Serverless::"))


@contextmanager
def blaming(path: Path, part: str = "the stack") -> Iterator[None]:
    """Whatever reads the template assumes CloudFormation's shapes, and the resources that Lull needs."""
    try:
        yield
    except Refused:
        raise
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError) as error:
        fault = f"lacks {error}" if isinstance(error, KeyError) else f"can't be used ({error})"
        raise Refused(f"{path}: {part} {fault}.") from error


class Template:
    """A resource's physical name is its logical id, unless the template gives it a `Name`.

    What only an account could tell, an import or a parameter with no value, stands for itself by its name.
    """

    def __init__(
        self, template: Path | Source, parameters: Mapping[str, str], pseudo: Mapping[str, str] | None = None
    ) -> None:
        source = source_of(template)
        self._path, self._source = source.path, source.document
        declared = self._source.get("Parameters", {})
        if unknown := parameters.keys() - declared.keys():
            raise Refused(f"{self._path} has no parameter {', '.join(sorted(unknown))}")
        self._values: dict[str, Any] = {**_PSEUDO_PARAMETERS, **(pseudo or {})}
        for name, parameter in declared.items():
            text = str(parameters.get(name, parameter.get("Default", name)))
            is_list = parameter["Type"] == "CommaDelimitedList"
            self._values[name] = [part.strip() for part in text.split(",")] if is_list else text

    def section(self, name: str) -> dict[str, Any]:
        """A top-level section, resolved, without the entries whose condition is false."""
        with blaming(self._path, name):
            entries = self._source.get(name, {}).items()
            return {key: self.resolve(entry) for key, entry in entries if self._exists(entry)}

    def resources(self, kind: str) -> dict[str, dict[str, Any]]:
        """The resolved properties of each resource of one type, by physical name."""
        found = {}
        for logical_id, resource in self._source["Resources"].items():
            with blaming(self._path, logical_id):
                if resource["Type"] == kind and self._exists(resource):
                    found[self._name(logical_id)] = self.resolve(resource.get("Properties", {}))
        return found

    def resolve(self, node: Any) -> Any:
        if isinstance(node, list):
            return [value for item in node if (value := self.resolve(item)) is not _NO_VALUE]
        if not isinstance(node, dict):
            return node
        if len(node) == 1:
            [(key, argument)] = node.items()
            if key == "Ref" or key.startswith("Fn::") or (key == "Condition" and isinstance(argument, str)):
                return self._evaluate(key.removeprefix("Fn::"), argument)
        return {key: value for key, item in node.items() if (value := self.resolve(item)) is not _NO_VALUE}

    def _evaluate(self, function: str, argument: Any) -> Any:
        if function == "If":  # The other branch may name a resource that does not exist.
            return self.resolve(argument[1] if self._holds(argument[0]) else argument[2])
        match function, self.resolve(argument):
            case "Ref", name:
                return self._ref(name)
            case "ImportValue" | "Base64", name:
                return name
            case "Condition", name:
                return self._holds(name)
            case "GetAtt", path:
                return self._attribute(*(path.split(".", 1) if isinstance(path, str) else path))
            case "Sub", str(text):
                return self._substitute(text, {})
            case "Sub", [text, variables]:
                return self._substitute(text, variables)
            case "Join", [separator, parts]:
                return separator.join(map(str, parts))
            case "Split", [separator, text]:
                return text.split(separator)
            case "Select", [position, choices]:
                return choices[int(position)]
            case "FindInMap", [name, key, part]:
                return self._source["Mappings"][name][key][part]
            case "Equals", pair:
                left, right = (str(side).lower() if isinstance(side, bool) else str(side) for side in pair)
                return left == right
            case "Not", [condition]:
                return not condition
            case "And", conditions:
                return all(conditions)
            case "Or", conditions:
                return any(conditions)
        raise Refused(f"{self._path}: the local runtime can't resolve Fn::{function} of {quote(argument)}")

    def _holds(self, condition: str) -> bool:
        return bool(self.resolve(self._source["Conditions"][condition]))

    def _exists(self, entry: dict[str, Any]) -> bool:
        return "Condition" not in entry or self._holds(entry["Condition"])

    def _substitute(self, text: str, variables: dict[str, Any]) -> str:
        def value(found: re.Match[str]) -> str:
            name = found[1]
            if name.startswith("!"):
                return "${" + name[1:] + "}"
            if name in variables:
                return str(variables[name])
            return str(self._attribute(*name.split(".", 1)) if "." in name else self._ref(name))

        return re.sub(r"\$\{([^}]+)\}", value, text)

    def _resource(self, logical_id: str) -> dict[str, Any]:
        resources = self._source["Resources"]
        if logical_id in resources:
            return dict(resources[logical_id])
        if logical_id.startswith(generated_prefixes(resources)):
            return {"Type": "AWS::CloudFormation::Generated"}
        hint = suggest(logical_id, [*resources, *self._values])
        raise Refused(f"{self._path}: no resource or parameter is called {quote(logical_id)}{hint}")

    def _name(self, logical_id: str) -> str:
        name = self.resolve(self._resource(logical_id).get("Properties", {}).get("Name"))
        return name if isinstance(name, str) else logical_id

    def _ref(self, name: str) -> Any:
        if name in self._values:
            return self._values[name]
        match self._resource(name)["Type"]:
            case "AWS::SQS::Queue":
                return queue_url(name)
            case "AWS::SecretsManager::Secret" | "AWS::SNS::Topic":
                return self._attribute(name, "Arn")
        return self._name(name)

    def _attribute(self, logical_id: str, attribute: str) -> str:
        kind, name = self._resource(logical_id)["Type"], self._name(logical_id)
        service = kind.split("::")[1].lower().replace("serverless", "lambda")
        own_arn = arn(service, _ARN_PREFIXES.get(kind, "") + name)
        if attribute == "StreamArn":
            return f"{own_arn}/stream/local"
        if attribute == "QueueUrl":
            return queue_url(name)
        return own_arn if attribute.endswith("Arn") else name
