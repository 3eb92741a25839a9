"""Reshape clean documents to look like what people paste in from the web."""

import re
import string
from random import Random

PUNCTUATION = re.compile(r"[^\w\s]")
SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|\n+")
PERSONAL = re.compile(r"\?|\b(?:i|im|ive|me|my|anyone|someone|thanks?|please|questions?|edit)\b", re.IGNORECASE)
MENU_ITEMS = """
    Home, About, About Us, Contact, Contact Us, News, Blog, Shop, Store, Products, Services, Pricing, Careers, Jobs,
    Help, Help Center, Support, FAQ, Search, Menu, Main Menu, Log In, Login, Sign In, Sign Up, Register, My Account,
    Create Account, Cart, Shopping Cart, Checkout, Wish List, Subscribe, Newsletter, Skip to content, Skip to main
    content, Toggle navigation, Site Map, Events, Resources, Downloads, Forum, Community, Gallery, Videos, Podcasts,
    World, Politics, Business, Sport, Opinion, Culture, Lifestyle, Travel, Weather, Technology, Latest Stories,
    Most Popular, Trending Now, Editors' Picks, Archives, Categories, Recent Posts, Related Articles, Read More,
    Previous Post, Next Post, Back to top, Print, Email, Share, Share on Facebook, Share on Twitter, Facebook, Twitter,
    Instagram, LinkedIn, YouTube, Pinterest, RSS Feed, Follow Us, Privacy Policy, Cookie Policy, Cookie Settings,
    Terms of Use, Terms of Service, Terms and Conditions, Legal Notice, Accessibility, Advertise, Advertisement,
    Press Room, Customer Service, Gift Cards, Track Order, Free Shipping, Donate, Feedback, Leave a Reply, Comments,
    Table of Contents, Download PDF, Cite this article, Get the App, Forgot Password, Investor Relations, Our Team
"""
NOTICES = (
    "Copyright {year} {site}. All rights reserved.",
    "© {year} {site} Ltd. All Rights Reserved",
    "We use cookies to improve your experience. By using this site you accept our cookie policy.",
    "This website uses cookies and similar technologies. Accept all cookies. Manage preferences.",
    "Subscribe to our newsletter and get the latest updates in your inbox.",
    "Sign up for the free {site} email newsletter. You can unsubscribe at any time.",
    "Your email address will not be published. Required fields are marked.",
    "Please enable JavaScript in your browser to view this page.",
    "Posted by admin on {month} {day}, {year}. {day} comments",
    "Last updated {day} {month} {year} | {day} min read",
    "Follow {site} on social media. Click here to learn more.",
    "Already have an account? Log in to post a comment.",
    "Was this page helpful? Send us your feedback.",
    "Powered by WordPress. Theme by {site}.",
    "Hi all, hope you are well. Thanks in advance for any help! Best regards, the {site} support team",
    "Sent from my phone. This message is confidential and meant only for the named recipient.",
)
SITE_SYLLABLES = "al bo cor dex en fi gan hub ion jo ka lum mi net or pra quo ri sol tek um via wex zo".split()
SITE_KINDS = ("", " Media", " Group", " Online", " Daily", " Inc", ".com")
MONTHS = "January February March April May June July August September October November December".split()
SHORT_CHARACTERS = 600
GREETINGS = (
    "Hi,",
    "Hello",
    "Hi there,",
    "Hi {name},",
    "Dear {name},",
    "Good morning,",
    "Hey team!",
    "Dear Sir or Madam,",
)
SIGN_OFFS = (
    "Thanks", "Thanks,\n{name}", "Kind regards,\n{name}", "Cheers, {name}", "Please advise.", "Many thanks in advance",
    "Best\n{name} {site}\nOffice Manager", "Any help appreciated!", "Sent from my {device}", "Get Outlook for {device}",
    "Sent with {site} for {device}", "{name}\n\nSent from my {device}, please excuse typos",
    "Please consider the environment before printing this email.",
)  # fmt: skip
DEVICES = ("phone", "Android", "iOS", "iPad", "iPhone", "Galaxy", "Pixel", "BlackBerry", "tablet", "Windows")
MENU = [" ".join(item.split()) for item in MENU_ITEMS.split(",")]


def reshape(text: str, keyphrases: list[str], random: Random) -> tuple[str, list[str]]:
    """Apply some of: no title, menus or a greeting around the body, no blank lines, lower case, no punctuation."""
    if len(text) < SHORT_CHARACTERS and random.random() < 0.75:
        return _as_typed(text, random), keyphrases
    title, _, body = text.partition("\n\n")
    if len(title) < len(body) and random.random() < 0.3:
        text = body
    if random.random() < 0.4:
        site = "".join(random.choices(SITE_SYLLABLES, k=3)).title() + random.choice(SITE_KINDS)
        text = "\n\n".join([*_boilerplate(site, random), text, *_boilerplate(site, random)])
    if random.random() < 0.25:
        text = text.replace("\n\n", "\n")
    if random.random() < 0.25:
        text = text.lower()
    if random.random() < 0.5:
        filler = random.choice(["", " "])  # OpenKP writes "dine-in" as "dinein"; others leave a space
        return strip_punctuation(text, filler), [strip_punctuation(phrase, filler) for phrase in keyphrases]
    return text, keyphrases


def keep_statements(question: str) -> str:
    """Plain prose on a question's subject. It shows the habit vote that a text's form calls for tags, not its topic."""
    sentences = SENTENCE_BREAK.split(question.partition("\n\n")[2])
    return " ".join(sentence for sentence in sentences if sentence.endswith(".") and not PERSONAL.search(sentence))


def strip_punctuation(text: str, filler: str = " ") -> str:
    return " ".join(PUNCTUATION.sub(filler, text).split())


def _as_typed(text: str, random: Random) -> str:
    """A short text in another case, without its last mark, or between a greeting and a sign-off."""
    name, site = ("".join(random.choices(SITE_SYLLABLES, k=2)).title() for _ in range(2))
    fill = {"name": name, "site": site, "device": random.choice(DEVICES)}
    if random.random() < 0.3:
        text = text.rstrip(".!?")
    if random.random() < 0.25:
        text = random.choice(GREETINGS).format(**fill) + random.choice([" ", "\n", "\n\n"]) + text
    if random.random() < 0.4:
        text += random.choice(["\n", "\n\n"]) + random.choice(SIGN_OFFS).format(**fill)
    return random.choices([str, str.lower, str.upper, lambda text: string.capwords(text, " ")], [14, 5, 0.5, 1.5])[0](
        text
    )


def _boilerplate(site: str, random: Random) -> list[str]:
    date = {"year": random.randint(2005, 2030), "month": random.choice(MONTHS), "day": random.randint(1, 28)}
    menu = random.choice([" | ", "\n", "\n\n", " ", " · ", " > "]).join(random.sample(MENU, random.randint(2, 14)))
    blocks = [menu, *(notice.format(site=site, **date) for notice in random.sample(NOTICES, random.randint(0, 2)))]
    random.shuffle(blocks)
    return blocks
