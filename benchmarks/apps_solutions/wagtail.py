from . import Solution, record

PUBLISH_ARTICLE = Solution(
    """
    fill "Username" "editor"
    fill "Password" "{{PASSWORD}}"
    click "Sign in"
    click "Pages"
    click "Gazette"
    click "{{SECTION}}"
    click "Add child page"
    click "Article"
    fill "Title" "{{TITLE}}"
    fill "Post date" "{{DATE}}"
    click "Choose author"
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
    highlight "Body" "{{OLD}}"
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
    click "Select page" in "{{TITLE}}"
    click "Unpublish"
    click "Yes, unpublish"
    """,
    ('click "Select page" in "{{TITLE}}"', ""),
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
    drag "Drag" in "{{SECTION}}" "Drag" in "News"
    """,
    ('in "News"', 'in "{{SECOND}}"'),
    lambda job: {"SECOND": job.wanted[0].values["sections"].split(", ")[2]},
)
