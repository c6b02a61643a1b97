"""API keys. Only a digest is stored, so a copy of the catalogue opens nothing."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from sqlalchemy import select

from vasculum.api.keys import Key, Role
from vasculum.errors import BadInput, Forbidden, NotFound, Unauthorized
from vasculum_gateway.catalogue.database import Catalogue
from vasculum_gateway.catalogue.tables import KeyRow


class Caller(Key):
    def may_see(self, collection: str) -> bool:
        return self.collections is None or collection in self.collections

    @property
    def sees_protected(self) -> bool:
        return self.role != "read"

    def require(self, role: Role, collection: str | None = None) -> None:
        if collection is not None and not self.may_see(collection):
            raise Forbidden(f"This key is not for the collection {collection!r}.")
        if get_args(Role).index(self.role) < get_args(Role).index(role):
            raise Forbidden(f"This needs a key with the role {role}; this key has {self.role}.")


@dataclass(frozen=True)
class Keys:
    catalogue: Catalogue

    def create(self, holder: str, role: Role, collections: Sequence[str] = (), key_id: str | None = None) -> str:
        """Returns the key itself, which cannot be shown again. It replaces any key that has this id."""
        if not holder.strip():
            raise BadInput("A key needs the name of its holder.")
        secret = f"vsc_{secrets.token_hex(24)}"
        row = KeyRow(id=key_id or secrets.token_hex(4), holder=holder, role=role, collections=list(collections) or None)
        self._store(row, secret)
        return secret

    def set_admin_key(self, secret: str) -> None:
        """A new value replaces the old one. An unchanged value that was revoked stays revoked."""
        self._store(KeyRow(id="configured", holder="admin", role="admin"), secret)

    def list(self) -> list[Key]:
        with self.catalogue.reading() as session:
            rows = session.scalars(select(KeyRow).order_by(KeyRow.created_at))
            return [Key.model_validate(row, from_attributes=True) for row in rows]

    def revoke(self, key_id: str) -> None:
        with self.catalogue.writing() as session:
            if not (row := session.get(KeyRow, key_id)):
                raise NotFound(f"No key has the id {key_id!r}. `vasculum keys list` shows the ids.")
            row.revoked = True

    def authenticate(self, secret: str) -> Caller:
        if not secret:
            raise Unauthorized("Send a key as 'Authorization: Bearer KEY' or 'X-API-Key: KEY'.")
        with self.catalogue.reading() as session:
            row = session.scalar(select(KeyRow).filter_by(digest=_digest(secret), revoked=False))
        if not row:
            raise Unauthorized("The key is unknown or has been revoked.")
        return Caller.model_validate(row, from_attributes=True)

    def _store(self, row: KeyRow, secret: str) -> None:
        row.digest, row.revoked = _digest(secret), False
        with self.catalogue.writing() as session:
            if not session.scalar(select(KeyRow).filter_by(digest=row.digest)):
                session.merge(row)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
