from . import Solution

WRITE_MODULE = Solution(
    """
    fill "Password or token" "{{PASSWORD}}"
    click "Log in"
    wait "Python File"
    click "Python File"
    wait "untitled.py"
    fill //*[@role="textbox"] "{{CODE}}"
    press ctrl+s
    fill "File name" "{{FILE}}"
    click "Rename and Save"
    """,
    ("{{CODE}}", " {{CODE}}"),
)
RERUN_NOTEBOOK = Solution(
    """
    wait "README.md"
    doubleclick "forecasts"
    doubleclick "{{FILE}}"
    wait "Idle"
    fill "tax_percent = 10" "tax_percent = {{RATE}}"
    click "Run"
    click "Run All Cells"
    wait "{{TOTAL}}"
    press ctrl+s
    """,
    ('click "Run"\n    click "Run All Cells"\n    wait "{{TOTAL}}"', ""),
    lambda job: {"TOTAL": job.expect},
)
ARCHIVE_FILES = Solution(
    """
    wait "README.md"
    click "New Folder"
    type "{{FOLDER}}\\n"
    drag "{{FILE}}" "{{FOLDER}}"
    drag "{{OTHER_FILE}}" "{{FOLDER}}"
    rightclick "{{OLD_FILE}}"
    click "Delete"
    click "Delete"
    """,
    ('drag "{{OTHER_FILE}}"', 'drag "README.md" "{{FOLDER}}"\ndrag "{{OTHER_FILE}}"'),
)
SWAP_DATA = Solution(
    """
    wait "README.md"
    doubleclick "data"
    doubleclick "raw"
    upload "Upload Files" "{{FILE}}"
    click "data"
    doubleclick "clean"
    rightclick "{{OTHER_FILE}}"
    click "Download"
    """,
    ('click "data"\n    doubleclick "clean"', ""),
)
