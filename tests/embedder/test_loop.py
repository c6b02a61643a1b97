from dataclasses import replace

import pytest
import torch

from vasculum.errors import BadInput, Conflict
from vasculum.training import Plan, Task, train

PLAN = Plan(epochs=3, batch_size=8, learning_rate=0.1)


class NoisyLine:
    def __len__(self):
        return 32

    def __getitem__(self, index):
        x = torch.tensor([index / 32]) + 0.01 * torch.randn(1)
        return x, 3 * x + 1


def line_task(**changes):
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(1, 8), torch.nn.Dropout(0.1), torch.nn.Linear(8, 1))
    task = Task(model, NoisyLine(), lambda model, batch: (model(batch[0]) - batch[1]).square().mean(), lambda _: None)
    return replace(task, **changes)


def test_an_interrupted_run_ends_with_the_weights_of_an_unbroken_one(tmp_path):
    plan = PLAN.model_copy(update={"validations_per_epoch": 2})
    unbroken, resumed, saves = line_task(), line_task(), iter(range(4))
    expected = train(unbroken, plan, tmp_path / "a")

    def interrupt_in_the_second_epoch(_):
        if next(saves) == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(line_task(save=interrupt_in_the_second_epoch), plan, tmp_path / "b")
    assert train(resumed, plan, tmp_path / "b") == expected
    assert all(map(torch.equal, resumed.model.parameters(), unbroken.model.parameters()))
    assert expected.losses[-1] < expected.losses[0] / 5
    assert (tmp_path / "b/loss.png").read_bytes().startswith(b"\x89PNG")


def test_only_a_best_score_is_saved_and_patience_ends_the_run(tmp_path):
    scores, saved = iter([1, 3, 2, 3, 9]), []
    task = line_task(validate=lambda _: next(scores), save=saved.append)
    history = train(task, PLAN.model_copy(update={"validations_per_epoch": 4, "patience": 2}), tmp_path)
    assert (len(history.losses), history.best, len(saved)) == (4, (2, 3), 2)


def test_another_run_in_the_folder_is_not_taken_for_this_one(tmp_path):
    plan = PLAN.model_copy(update={"epochs": 1})
    train(line_task(identity={"images": "a"}), plan, tmp_path)
    with pytest.raises(Conflict, match="differs in images"):
        train(line_task(identity={"images": "b"}), plan, tmp_path)


def test_a_diverged_model_is_never_saved(tmp_path):
    task = line_task(loss=lambda model, batch: model(batch[0]).sum() / 0, save=pytest.fail)
    with pytest.raises(BadInput, match="lower learning rate"):
        train(task, PLAN, tmp_path)
