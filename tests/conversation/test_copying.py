import asyncio


async def test_a_double_press_on_copy_makes_one_copy_and_a_later_one_makes_another(store, tess):
    copy = tess.action("Copy")
    await asyncio.gather(tess.force(copy), tess.force(copy))
    assert "your own copy" in await tess.force(copy) and len(await store.tests.newest(tess.member)) == 2
    await tess.command("tests")
    await tess.press("Open 2", "Copy")
    assert len(await store.tests.newest(tess.member)) == 3
