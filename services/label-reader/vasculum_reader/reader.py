"""The label reader: an image or a label's text in, a reading out."""

from vasculum.images import ImageSource, open_image
from vasculum.reading import Reading, ReadingOptions
from vasculum.runners.choice import runner_for
from vasculum.settings import Settings
from vasculum_reader.engines.opinions import SecondOpinions
from vasculum_reader.sheet.networks import network_files
from vasculum_reader.sheet.scanner import Scanner
from vasculum_reader.text import Interpreter, page_from_text


class Reader:
    """Loads the models once. Safe to call from several threads."""

    def __init__(self, settings: Settings) -> None:
        files = network_files(settings.model_dir)
        self._max_pixels = settings.max_pixels
        self._runners = [runner_for(file, settings) for file in (files.detector, files.recogniser)]
        self.scanner = Scanner(self._runners[0], self._runners[1], files.classifier, settings.workers)
        self.interpreter = Interpreter(settings)
        self.opinions = SecondOpinions(settings, self.interpreter)

    def read(self, source: ImageSource, options: ReadingOptions | None = None) -> Reading:
        image = open_image(source, self._max_pixels)
        page = self.scanner.scan(image)
        options = options or ReadingOptions()
        return self.opinions.revise(image, page, self.interpreter.interpret(page, options), options)

    def parse(self, text: str, options: ReadingOptions | None = None) -> Reading:
        return self.interpreter.interpret(page_from_text(text), options or ReadingOptions())

    def ready(self) -> bool:
        return all(runner.ready() for runner in self._runners) and self.opinions.ready()
