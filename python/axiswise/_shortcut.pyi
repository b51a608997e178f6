from typing import Any

def call_on_torch(
    address: int, roles: bytes, arguments: list[Any], kind: type, exchange_api: object, on_written: object, /
) -> int: ...
def call_on_capsules(
    address: int, roles: bytes, arguments: list[Any], kind: type, keywords: dict[str, Any], lender: int, stream: int, /
) -> int: ...
