from . import Solution

WRITE_MODULE = Solution(
    """
    fill "Password or token" "{{PASSWORD}}"
    click "Log in"
    click "Python File"
    fill //*[@role="textbox"] "{{CODE}}"
    press ctrl+s
    fill "File name" "{{FILE}}"
    click "Rename and Save"
    """,
    ("{{CODE}}", " {{CODE}}"),
)
RERUN_NOTEBOOK = Solution(
    """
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
    wait "Python File"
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
