"""Finding things on the page as a person does."""


def field(scope, name):
    return scope.locator(f'[name="{name}"]')


async def press(scope, label):
    await scope.get_by_role("button", name=label, exact=True).click()


async def follow(scope, label):
    """Click a link and wait for its page, since Playwright would type into one not yet shown."""
    link = scope.get_by_role("link", name=label, exact=True).first
    await link.click()
    await link.page.wait_for_load_state()


async def fill(scope, values):
    for name, value in values.items():
        control = field(scope, name)
        if isinstance(value, bool):
            await control.set_checked(value)
        elif await control.evaluate("control => Boolean(control.options)"):
            await control.select_option(value)
        else:
            await control.fill(value)
