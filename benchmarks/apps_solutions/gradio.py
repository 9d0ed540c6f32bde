from . import Solution

REGISTER_MODEL = Solution(
    """
    fill "username" "maintainer"
    fill "password" "{{PASSWORD}}"
    click "Login"
    wait "Model name"
    fill "Model name" "{{NAME}}"
    click "{{TASK}}"
    select "Licence" "{{LICENCE}}"
    select "Languages" "{{LANGUAGE}}"
    select "Languages" "{{OTHER_LANGUAGE}}"
    fill "Release date" "{{DATE}}"
    upload "Click to upload or drop files" "{{FILE}}"
    click "Advanced"
    fill "number input for Confidence threshold" "{{THRESHOLD}}"
    click "Listed publicly"
    click "Register"
    """,
    ('click "Listed publicly"', ""),
)
EDIT_QUOTAS = Solution(
    """
    wait "Model name"
    click "Quotas"
    click //*[@data-row="{{ROW}}"][@data-col="3"]//input
    scroll down "{{TEAM}}"
    find "{{OTHER_TEAM}}"
    click //*[@data-row="{{OTHER_ROW}}"][@data-col="2"]
    press enter
    press ctrl+a
    type "{{HOURS}}\\n"
    click "Save quotas"
    """,
    ('[@data-col="2"]', '[@data-col="1"]'),
    lambda job: {"ROW": job.wanted[0].row - 1, "OTHER_ROW": job.wanted[1].row - 1},
)
FLAG_ANSWER = Solution(
    """
    wait "Model name"
    click "Playground"
    select "Model" "{{MODEL}}"
    fill "Message" "{{QUESTION}}"
    press enter
    wait "{{MODEL}}: The"
    select "Model" "{{OTHER_MODEL}}"
    fill "Message" "{{QUESTION}}"
    press enter
    wait "{{OTHER_MODEL}}: The"
    hover (//button[@aria-label="Feedback"])[{{WRONG}}]
    click "Inaccurate"
    """,
    ('"Inaccurate"', '"Offensive"'),
    lambda job: {"WRONG": 1 if job.values["MODEL"] in str(job.wanted) else 2},
)
REWRITE_SCORER = Solution(
    """
    wait "Model name"
    click "Scorers"
    select "Scorer" "{{SCORER}}"
    wait gone "truth in answer"
    fill "Editor content" "{{CODE}}"
    click "Save scorer"
    """,
    ("{{CODE}}", " {{CODE}}"),
)
TAG_PHOTOS = Solution(
    """
    wait "Model name"
    click "Photos"
    click "{{PHOTO}}"
    wait "Tags of {{PHOTO}}"
    click "{{TAG}}"
    click "Save tags"
    click //*[contains(@class, "preview")]//button[@aria-label="Close"]
    click "{{OTHER_PHOTO}}"
    wait "Tags of {{OTHER_PHOTO}}"
    click "{{TAG}}"
    click "Save tags"
    """,
    ('click "Save tags"\n    click //', "click //"),
)
EXPORT_SAMPLES = Solution(
    """
    wait "Model name"
    click "Export"
    select "Dataset files" "{{FILE}}"
    select "Dataset files" "{{OTHER_FILE}}"
    click "Model studio"
    click "CSV"
    click "Merge"
    click //a[@download="samples.csv"]
    """,
    ('select "Dataset files" "{{OTHER_FILE}}"', ""),
)
