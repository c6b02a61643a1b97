import json
import os
import re
import secrets
import subprocess

import pytest
import yaml
from prometheus_client import generate_latest

from tests.cluster.servers import ROOT, Server, answers, free_port, promtool, tool
from tests.settings import variables_read
from vasculum.service import metrics

pytestmark = pytest.mark.cluster
DEPLOY = ROOT / "deploy"
PASSWORDS = ("VASCULUM_CLUSTER_TOKEN", "VASCULUM_ADMIN_KEY", "POSTGRES_PASSWORD", "S3_PASSWORD", "QDRANT_API_KEY")


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    folder, token = tmp_path_factory.mktemp("kubernetes"), secrets.token_hex(16)
    store, peer, port = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}", free_port()
    run("openssl", "genrsa", "-out", folder / "sa.key", "2048")
    (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    etcd = f"""--listen-client-urls={store} --advertise-client-urls={store} --listen-peer-urls={peer}
        --initial-advertise-peer-urls={peer} --initial-cluster=default={peer}"""
    api = f"""--etcd-servers={store} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port={port}
        --endpoint-reconciler-type=none --cert-dir=certs --token-auth-file=tokens.csv --authorization-mode=RBAC
        --service-account-key-file=sa.key --service-account-signing-key-file=sa.key
        --service-account-issuer=https://localhost --service-cluster-ip-range=10.96.0.0/24"""
    command = [tool("kubectl"), f"--server=https://127.0.0.1:{port}", f"--token={token}", f"--cache-dir={folder}/cache"]
    command.append(f"--certificate-authority={folder}/certs/apiserver.crt")

    def is_ready():
        return subprocess.run([*command, "get", "--raw", "/readyz"], capture_output=True).returncode == 0

    with (
        Server([tool("etcd"), *etcd.split()], folder / "etcd.log", lambda: answers(f"{store}/health"), cwd=folder),
        Server([tool("kube-apiserver"), *api.split()], folder / "api.log", is_ready, cwd=folder),
    ):
        run(*command, "apply", "-f", DEPLOY / "k8s/base/namespace.yaml")
        yield command


def rendered(overlay):
    objects = yaml.safe_load_all(run(tool("kubectl"), "kustomize", DEPLOY / "k8s" / overlay))
    return {(each["kind"], each["metadata"]["name"]): each for each in objects}


@pytest.mark.parametrize("overlay", ["overlays/cpu", "overlays/gpu", "training"])
def test_the_api_server_accepts_it_at_the_restricted_level(kubectl, overlay):
    accepted = run(*kubectl, "apply", "--dry-run=server", "--warnings-as-errors", "-k", DEPLOY / "k8s" / overlay)
    assert len(accepted.splitlines()) == len(rendered(overlay))


def test_only_triton_and_training_go_to_the_gpu_pool():
    def on_gpus(overlay):
        pods = {
            key[1]: o["spec"]["template"]["spec"]
            for key, o in rendered(overlay).items()
            if "template" in o.get("spec", {})
        }
        limits = {name: pod["containers"][0]["resources"]["limits"] for name, pod in pods.items()}
        assert all("memory" in each for each in limits.values())
        return {
            name
            for name, pod in pods.items()
            if limits[name].get("nvidia.com/gpu") and pod["tolerations"] and pod["nodeSelector"]
        }

    assert on_gpus("overlays/cpu") == set()
    assert on_gpus("overlays/gpu") == {"triton"}
    assert on_gpus("training") == {"train-simclr", "train-donut"}


@pytest.mark.parametrize(("options", "triton"), [([], "triton-cpu"), (["--env-file=deploy/gpu.env"], "triton-gpu")])
def test_compose_publishes_only_the_gateway_and_has_no_password_of_its_own(options, triton):
    command = [tool("docker-compose"), *options, "config", "--format=json"]
    assert "set it in .env" in subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stderr
    services = json.loads(run(*command, cwd=ROOT, env=os.environ | dict.fromkeys(PASSWORDS, "x")))["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["gateway"]
    assert [name for name, service in services.items() if "triton" in name and service.get("scale", 1)] == [triton]


def test_every_variable_that_is_set_is_one_that_the_code_reads():
    files = [ROOT / "docker-compose.yml", *(file for file in DEPLOY.rglob("*") if file.is_file())]
    named = {name for file in files for name in re.findall(r"VASCULUM_\w+", file.read_text())}
    assert len(named) > 15
    assert named <= variables_read()


def test_alerts_and_dashboard_use_metrics_that_exist():
    assert "SUCCESS" in run(promtool(), "check", "rules", DEPLOY / "monitoring/alerts.yaml")
    metrics.REQUEST_SECONDS.labels("GET", "/", 200).observe(1)
    for histogram in (metrics.STAGE_SECONDS, metrics.BATCH_SIZE):
        histogram.labels("any").observe(1)
    for metric in (metrics.QUEUE_DEPTH, metrics.FIELDS_READ):
        metric.labels("any").inc()
    exposed = set(re.findall(r"^(vasculum_\w+){", generate_latest().decode(), re.MULTILINE))
    used = {
        name for file in (DEPLOY / "monitoring").iterdir() for name in re.findall(r"vasculum_\w+", file.read_text())
    }
    assert len(used) > 5
    assert used <= exposed
