from . import Solution, record

PUBLISH_ARTICLE = Solution(
    """
    fill "Username" "editor"
    fill "Password" "{{PASSWORD}}"
    click "Sign in"
    click "Pages"
    click "Gazette"
    click "More options for '{{SECTION}}'"
    click //a[normalize-space()="Add child page"]
    click "Article"
    fill "Title" "{{TITLE}}"
    fill "Post date" "{{DATE}}"
    press tab
    click "Choose author"
    click "Next"
    click "{{AUTHOR}}"
    fill "Body" "{{LINE}}\\n{{OTHER_LINE}}"
    click "More actions"
    click "Publish"
    """,
    ('click "More actions"\n    click "Publish"', 'click "Save draft"'),
)
CORRECT_ARTICLE = Solution(
    """
    fill "Search all pages…" "{{TITLE}}"
    press enter
    click "{{TITLE}}"
    highlight "The cost is {{OLD}} euros." "{{OLD}}"
    type "{{COST}}"
    click "More actions"
    click "Publish"
    """,
    ('click "More actions"\n    click "Publish"', 'click "Save draft"'),
    lambda job: {"OLD": record(job, "pages", title=job.values["TITLE"])["body"][1].split()[3]},
)
UNPUBLISH_ARTICLES = Solution(
    """
    fill "Search all pages…" "{{CITY}}"
    press enter
    click "Select all"
    click //tr[contains(., "{{TITLE}}")]//input
    click "Unpublish"
    click "Yes, unpublish"
    """,
    ('click //tr[contains(., "{{TITLE}}")]//input', ""),
)
ADD_IMAGE = Solution(
    """
    click "Images"
    click "Add an image"
    upload "Or choose from your computer" "{{FILE}}"
    fill "Title" "{{TITLE}}"
    click "Tags"
    type "{{TAG}}\\n{{OTHER_TAG}}\\n"
    click "Update"
    """,
    ("{{OTHER_TAG}}\\n", ""),
)
REORDER_MENU = Solution(
    """
    click "Pages"
    click "Gazette"
    click "Actions"
    click "Sort menu order"
    drag //tr[contains(.,"{{SECTION}}")]//button //tr[contains(.,"News")]//button
    """,
    ("News", "{{SECOND}}"),
    lambda job: {"SECOND": job.wanted[0].values["sections"].split(", ")[2]},
)
