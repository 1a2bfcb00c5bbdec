import json
import sys

import pytest

import ballast as bl
from ballast.cli import main, selftest


def report(capsys, *arguments):
    status = main([*arguments, "--json"])
    return status, json.loads(capsys.readouterr().out)


def test_help_names_every_command(run_python):
    child = run_python(None, "-m", "ballast", "--help")
    assert child.returncode == 0 and all(name in child.stdout for name in ("info", "demo", "selftest", "bench", "json"))


def test_info_accounts_for_every_back_end(capsys):
    status, found = report(capsys, "info")
    assert status == 0 and [each["name"] for each in found["devices"]] == [each.name for each in bl.devices()]
    assert {each["backend"] for each in found["devices"]} | set(found["missing"]) == {"cpu", "cuda", "opencl"}


def test_info_says_how_to_get_a_missing_back_end(run_python, tmp_path):
    child = run_python(None, "-m", "ballast", "info", OCL_ICD_VENDORS=str(tmp_path), OCL_ICD_FILENAMES="")
    assert child.returncode == 0 and "install" in child.stdout.partition("opencl  not available")[2].lower()


def test_the_demo_checks_five_jobs(device, capsys):
    status, found = report(capsys, "demo", "--device", device.name)
    assert status == 0 and all(check["ok"] for check in found["checks"])
    assert {check["job"] for check in found["checks"] if check["seconds"]} == {1, 2, 3, 4, 5}


def test_the_demo_fails_on_a_wrong_result(monkeypatch, capsys):
    monkeypatch.setattr("ballast.cli.demo.JOBS", [bl.cli.jobs.largest_magnitude])
    monkeypatch.setattr(bl, "iamax", bl.iamin)
    assert main(["demo", "--device", "cpu"]) == 1
    assert capsys.readouterr().out.count("FAILED") == 2


def test_an_unknown_device_is_one_line_and_a_status(capsys):
    assert main(["demo", "--device", "abacus"]) == 1
    assert capsys.readouterr().err.startswith("ballast: device_open:")


def test_selftest_passes_or_skips_each_back_end(run_python, tmp_path):
    child = run_python(None, "-m", "ballast", "--json", "selftest", OCL_ICD_VENDORS=str(tmp_path), OCL_ICD_FILENAMES="")
    outcomes = {each["name"]: each["outcome"] for each in json.loads(child.stdout)["devices"]}
    assert (child.returncode, outcomes["cpu"], outcomes["opencl"]) == (0, "passed", "skipped")


@pytest.mark.parametrize(
    ("code", "limit", "outcome"),
    [
        ("import os; os.kill(os.getpid(), 9)", 60, "crashed"),
        ("import time; time.sleep(600)", 0.2, "hung"),
        ("raise SystemExit('wrong')", 60, "failed"),
    ],
)
def test_selftest_reports_a_crash_or_a_hang(code, limit, outcome):
    assert selftest.run_child([sys.executable, "-c", code], limit)[0] == outcome


@pytest.mark.long
def test_bench_agrees_with_numpy(capsys):
    status, found = report(capsys, "bench", "--device", "cpu")
    assert status == 0 and len(found["rows"]) == 10
