"""The search service as the gateway sees it."""

from contextlib import contextmanager

import numpy as np
from fastapi.testclient import TestClient

from vasculum.wire import PROTOBUF, Vectors
from vasculum.wire.index import Point, Points, Query
from vasculum_search.app import create_app, open_store
from vasculum_search.settings import SearchSettings


class Search:
    def __init__(self, http):
        self.http = http

    def send(self, method, path, rows, context, space="s"):
        body = Vectors(space, np.atleast_2d(np.asarray(rows, np.float32)), context.model_dump_json()).encode()
        return self.http.request(method, path, content=body, headers={"Content-Type": PROTOBUF})

    def put(self, rows, records, collection="c", space="s", protected=False):
        """`records` maps ids to records."""
        points = [Point(collection=collection, id=id, record=each, protected=protected) for id, each in records.items()]
        reply = self.send("PUT", "/v1/points", rows, Points(points=points), space)
        assert reply.status_code == 204, reply.text

    def ids(self, vector, space="s", collections=("c",), **options):
        reply = self.send("POST", "/v1/query", vector, Query(collections=list(collections), **options), space)
        assert reply.status_code == 200, reply.text
        return [hit["id"] for hit in reply.json()["hits"]]

    def delete(self, *ids, collection="c"):
        body = {"specimens": [{"collection": collection, "id": id} for id in ids]}
        assert self.http.post("/v1/points/delete", json=body).status_code == 204

    def count(self, space="s", **where):
        return self.http.get("/v1/points/count", params={"space": space, **where}).json()["count"]


@contextmanager
def running(data_dir, opener=open_store, **settings):
    app = create_app(SearchSettings(data_dir=data_dir, cluster_token="token", **settings), opener)
    with TestClient(app, headers={"Authorization": "Bearer token"}) as http:
        yield Search(http)
