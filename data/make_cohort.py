"""Prints cohort.csv: simulated patients, for the manual's study of a risk model."""

import math
import random

random.seed(1)
print("patient,site,sex,age,weight," + ",".join(f"m{k}" for k in range(1, 7)) + ",event")
for row in range(400):
    site, is_male, age = row % 5, random.random() < 0.55, round(random.gauss(62, 9))
    markers = [random.gauss(0, 1) for _ in range(6)]
    # Only m1 and m2 matter. m3 follows the age, and so seems to.
    markers[2] += (age - 62) / 9
    log_odds = -1 + 0.08 * (age - 62) + 0.5 * is_male + 0.9 * markers[0] - 0.6 * markers[1] + 0.15 * (site - 2)
    event = random.random() < 1 / (1 + math.exp(-log_odds))
    cells = [f"p{row:03}", "ABCDE"[site], "FM"[is_male], age, 2 if age < 55 else 1, *(f"{m:.2f}" for m in markers)]
    print(*cells, "yes" if event else "no", sep=",")
