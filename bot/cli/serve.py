"""`clozebot serve`."""

from argparse import Namespace

from clozebot.bot.settings import load_settings
from clozebot.tools import InputError


def run(arguments: Namespace) -> None:
    settings = load_settings()
    if not (settings.discord_token or settings.slack_bot_token or settings.slack_app_token):
        raise InputError(
            "No platform has a token. Set CLOZEBOT_DISCORD_TOKEN, or CLOZEBOT_SLACK_BOT_TOKEN and "
            "CLOZEBOT_SLACK_APP_TOKEN, or try the bot with `clozebot chat`."
        )
    from clozebot.bot.cli.serving import serve_until_stopped  # the platforms' libraries are slow to import

    serve_until_stopped(settings)
