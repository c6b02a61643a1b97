"""The gateway's stores and peers, opened once and handed to routes and jobs."""

from vasculum.service.work import Threads
from vasculum_gateway.catalogue.database import Catalogue
from vasculum_gateway.image_store import ImageStore
from vasculum_gateway.indexing import Indexer
from vasculum_gateway.keys import Keys
from vasculum_gateway.peers import Peers
from vasculum_gateway.settings import GatewaySettings


class Gateway:
    def __init__(self, settings: GatewaySettings) -> None:
        self.settings = settings
        self.catalogue = Catalogue(settings)
        self.keys = Keys(self.catalogue)
        self.images = ImageStore(settings)
        self.peers = Peers(settings)
        self.indexer = Indexer(self.catalogue, self.peers, self.images)
        self.calls = Threads(2 * settings.max_requests)
        self.decoders = Threads(settings.workers)  # bounds the decoded images in memory
