import pytest
import torch
import transformers


def _saved(model, folder):
    """Fresh scales and statistics are ones and zeros, which would hide a mistake in folding them."""
    for name, tensor in model.state_dict().items():
        if tensor.ndim == 1 and tensor.is_floating_point():
            tensor.uniform_(0.5, 1.5) if name.endswith(("weight", "var", "lambda1")) else tensor.normal_(0, 0.1)
    model.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Folders of small random models, as transformers saves them."""
    torch.manual_seed(0)
    resnet = {"embedding_size": 8, "hidden_sizes": [16, 32, 64], "depths": [1, 2, 1]}
    dinov2 = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.2}
    models = {
        "basic": transformers.ResNetModel(transformers.ResNetConfig(layer_type="basic", **resnet)),
        "bottleneck": transformers.ResNetForImageClassification(transformers.ResNetConfig(**resnet)),
        "dinov2": transformers.Dinov2Model(transformers.Dinov2Config(image_size=98, **dinov2)),
    }
    return {name: _saved(model, tmp_path_factory.mktemp(name)) for name, model in models.items()}


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs a command in this process. Gives its output, and raises SystemExit with its error."""
    from vasculum_cli.main import main

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["vasculum", *map(str, arguments)])
        try:
            main()
        except SystemExit as end:
            if end.code:
                raise
        return capsys.readouterr()

    return run
