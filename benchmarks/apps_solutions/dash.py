from . import Solution, record


def _as_shown(job):
    product = record(job, "products", name=job.values["PRODUCT"])
    return {"OLD_PRICE": f"{product['price']:g}", "OLD_STOCK": product["stock"], "SKU": product["sku"]}


CHANGE_PRICE = Solution(
    """
    fill "Name Filter Input" "{{PRODUCT}}"
    wait "{{SKU}}"
    fill "{{OLD_PRICE}}" "{{PRICE}}"
    press enter
    fill "{{OLD_STOCK}}" "{{STOCK}}"
    press enter
    click "Save changes"
    """,
    ("{{STOCK}}", "{{STOCK}}0"),
    _as_shown,
)
PLACE_ORDER = Solution(
    """
    click "Orders"
    select "Supplier" "{{SUPPLIER}}"
    select "Items" "{{ITEM}}"
    select "Items" "{{OTHER_ITEM}}"
    fill "Pallets" "{{PALLETS}}"
    click "Arrival"
    click //button[@data-direction="next"]
    click "{{DAY}} July 2025"
    click "{{FREIGHT}}"
    click "Place order"
    """,
    ('select "Items" "{{OTHER_ITEM}}"', ""),
    lambda job: {"DAY": job.values["DATE"][-2:]},
)
EXTEND_DESCRIPTION = Solution(
    """
    click "Catalogue"
    select "Product" "{{PRODUCT}}"
    click "Edit description"
    click "{{OLD}}"
    press ctrl+end
    type "\\n{{LINE}}"
    click "Save"
    """,
    ("\\n", " "),
    lambda job: {"OLD": f"A {job.values['PRODUCT'].lower()} for daily use."},
)
BOOK_DELIVERY = Solution(
    """
    click "Deliveries"
    upload "choose a file" "{{FILE}}"
    select "Dock" "{{DOCK}}"
    fill "Received by" "{{RECEIVER}}"
    click "Book delivery"
    dialog accept
    """,
    ("{{DOCK}}", "Dock A"),
)
EXPORT_ORDERS = Solution(
    """
    click "Reports"
    fill "Start Date" "{{START}}"
    press tab
    fill "End Date" "{{END}}"
    press enter
    press escape
    click "{{FREIGHT}}"
    click "Export orders"
    """,
    ('click "{{FREIGHT}}"', ""),
)
