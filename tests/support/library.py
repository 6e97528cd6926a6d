"""A vault with enough notes to learn from: three folders, two tags and two statuses."""

import random

TOPICS = {
    "baking": "flour butter oven dough yeast sugar crust knead loaf pastry icing batter",
    "travel": "train hotel river ticket passport museum harbour flight luggage ferry hostel map",
    "reading": "chapter plot novel preface hero sequel narrator prose ending index theme style",
}
BREAD = "Knead the dough, add yeast and flour, and put the loaf in the oven.\n"
BOOK = "---\nauthor: Someone\npages: 200\n---\n## Quotes\n"


def prose(topic, seed):
    return " ".join(random.Random(seed).sample(TOPICS[topic].split(), 7)) + "\n"


def write_library(vault, each=10):
    for n in range(each):
        for folder, topic, status in (("Recipes", "baking", "done"), ("Trips", "travel", "open")):
            properties = f"---\ntags: [{topic}, todo]\nstatus: {status}\n---\n"
            vault.write(f"{folder}/{folder[0]}{'abcdefghijkl'[n]}.md", properties + prose(topic, n))
        vault.write(f"Books/B{'abcdefghijkl'[n]}.md", BOOK + prose("reading", n))
