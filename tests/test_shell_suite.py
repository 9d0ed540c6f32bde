"""Each task's check fails on the untouched folder and passes after a reference solution.

These solutions test the suite. They are never a score of the agent's.
"""

import re

import pytest
from rci_agent.envs.shell import CHORES as TASKS

from rci_agent.bench.task import Workplace
from rci_agent.instructions.arguments import quote

ORDERS = (
    "import csv; people = {r[0]: r for r in csv.reader(open('customers.csv'))}; "
    "orders = list(csv.reader(open('orders.csv')))[1:]; "
)
# $1 and $2 are the words that the goal has in backquotes. The last line of output is the answer.
SOLUTIONS = {
    "delete-by-extension": "rm ./*$1",
    "delete-old-logs": "find logs -name '*.log' ! -newermt $1 -delete",
    "remove-duplicates": "md5sum scans/* | awk 'seen[$1]++' | cut -c35- | xargs -d '\\n' rm",
    "rename-extensions": 'find photos -name \'*.jpeg\' | while read f; do mv "$f" "${f%.jpeg}.jpg"; done',
    "rename-dates": 'for f in *-*; do mv "$f" ${f:14:4}-${f:11:2}-${f:8:2}_invoice.pdf; done',
    "renumber-chapters": "for n in $(seq 12 -1 $1); do mv $(printf 'chapter-%02d.md ' $n $((n + 1))); done",
    "sort-into-folders": 'for f in inbox/*; do e=${f##*.}; mkdir -p sorted/${e,,}; mv "$f" $_; done',
    "replace-in-files": "find docs -name '*.md' | xargs sed -i \"s/${1/./\\\\.}\\\\b/$2/\"",
    "edit-one-section": 'sed -i "/\\[$1]/,/^timeout/s/= 30/= $2/" service.ini',
    "convert-line-endings": "sed -i 's/\\r$//' notes/*.txt",
    "point-link": "ln -sfn $(ls -dv releases/* | tail -1) current",
    "make-archive": "tar czf site.tar.gz --exclude '*.tmp' site",
    "extract-one-file": "tar xf backup.tar.xz -C /tmp; python3 -m zipfile -e /tmp/backup/*.zip ~; "
    "cp ~/etc/*/$1 .",
    "make-scripts-executable": "for f in tools/*; do [ $(head -c2 $f) != '#!' ] || chmod 755 $f; done",
    "tighten-permissions": "find private -type d -exec chmod 700 {} + -o -exec chmod 600 {} +",
    "count-server-errors": "awk '$9 >= 500' access.log | wc -l",
    "most-failed-logins": "zcat -f auth* | awk '/Failed/ {print $7}' | sort | uniq -c | sort -n | cut -c9-",
    "unfinished-job": "grep -o 'job-[0-9]*' worker.log | sort | uniq -u",
    "largest-file": "find -type f -printf '%s %f\\n' | sort -n | cut -d' ' -f2-",
    "join-tables": f"python3 -c \"{ORDERS}csv.writer(open('report.csv', 'w')).writerows("
    "[['order_id', 'name', 'amount']] + [[o, people[c][1], a] for o, c, a in orders])\"",
    "total-by-city": f'python3 -c "{ORDERS}'
    "print(sum(int(a) for _, c, a in orders if people[c][2] == '$1'))\"",
    "count-events": "(echo user,purchases; grep 'type\": \"purchase' events.jsonl | cut -d'\"' -f6"
    " | sort | uniq -c | awk '{print $2 \",\" $1}') > purchases.csv",
    "edit-json": 'sed -i "/name.: .$1/{n;s/2/$2/}" deploy.json',
    "git-commit-one-file": 'git commit -m "$2" $1',
    "git-restore-deleted": "git show $(git rev-list -1 HEAD -- $1)~:$1 > $1",
    "git-find-commit": "git log -S'RETRIES = 0' --format=%s",
    "git-merge-conflict": "git merge feature; sed -i '/^[<=>]/d' plants.txt; git commit -am Merge",
    "mend-failing-test": "printf '%s\\n' 'from statistics import median' "
    "'from calendar import isleap as is_leap' "
    "'chunks = lambda x, n: [x[i : i + n] for i in range(0, len(x), n)]' > helpers.py",
    "mend-script": """echo 'mkdir "$2"; for f in "$1"/*; do cp "$f" "$2/${f##*/}.bak"; done' > backup.sh""",
    "answer-prompts": "./setup.sh",
    "ask-a-server": "python3 server.py 2> /dev/null & port=$(grep -oE ', 8[0-9]+' server.py | cut -c3-); "
    "until exec 3<>/dev/tcp/127.0.0.1/$port; do sleep 0.1; done; "
    "printf 'GET /status\\r\\n\\r\\n' >&3; cut -c9- <&3",
}
NEAR_MISSES = {
    "delete-by-extension": "rm ./*$1*",
    "replace-in-files": "find docs -name '*.md' | xargs sed -i s/$1/$2/",
    "most-failed-logins": "awk '/Failed/ {print $7}' auth.log | sort | uniq -c | sort -n | cut -c9-",
    "git-commit-one-file": 'git add $1; git commit -m "$2"',
    "mend-failing-test": "sed -i 's/assertTrue(/assertTrue(True or /' test_helpers.py",
    "mend-script": "echo true > backup.sh",
}
BY_NAME = {task.name.removeprefix("shell-"): task for task in TASKS}


def play(name, tmp_path, command, seed=0):
    with BY_NAME[name].open(Workplace(tmp_path, None)) as env:
        view, info = env.reset(seed=seed)
        words = re.findall("`([^`]*)`", info["goal"])
        if command:
            env.step(f"run set -- {' '.join(map(repr, words))}")
            view, _, _, _, step = env.step(f"run {quote(command)}")
            assert step["ok"], view
        if command == "./setup.sh":
            menu = env.step(f"run {words[0]}")[0]
            env.step("run " + re.search(rf"(\d)\) {words[1]}", menu)[1])
            env.step("run n")
        answer = view.partition("\n[exit status")[0].rpartition("\n")[2]
        _, reward, terminated, _, _ = env.step(f"done {quote(answer)}")
        assert terminated
        return reward


def test_every_task_has_a_solution():
    assert len(TASKS) == len(BY_NAME) >= 25
    assert BY_NAME.keys() == SOLUTIONS.keys()


@pytest.mark.parametrize("name", BY_NAME)
def test_the_check_tells_a_solution_from_the_untouched_folder(name, tmp_path):
    assert play(name, tmp_path, "") == 0
    assert play(name, tmp_path, SOLUTIONS[name]) == 1


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_a_near_miss_scores_nothing(name, tmp_path):
    assert play(name, tmp_path, NEAR_MISSES[name]) == 0


def test_a_seed_decides_the_goal_and_the_folder(tmp_path):
    def opening(seed):
        with BY_NAME["git-commit-one-file"].open(Workplace(tmp_path, None)) as env:
            return env.reset(seed=seed)[1]["goal"], env.step("run ls; git log")[0]

    assert opening(1) == opening(1) != opening(2)
