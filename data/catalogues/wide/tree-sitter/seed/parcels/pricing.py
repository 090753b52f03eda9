"""What it costs to send a parcel."""

import math
from dataclasses import dataclass

ZONE_RATES = {"local": 3.5, "national": 5.9, "abroad": 14.0}


@dataclass
class Parcel:
    weight_kg: float
    zone: str
    fragile: bool = False


def billable_weight(parcel):
    return math.ceil(parcel.weight_kg * 2) / 2


def shipping_cost(parcel, express=False):
    if parcel.zone not in ZONE_RATES:
        raise ValueError(f"unknown zone: {parcel.zone}")
    cost = ZONE_RATES[parcel.zone] + billable_weight(parcel) * 0.8
    if parcel.fragile:
        cost += 2.5
    if express:
        cost *= 1.6
    return round(cost, 2)


def total_cost(parcels):
    total = 0
    for parcel in parcels:
        total += shipping_cost(parcel)
    return total
