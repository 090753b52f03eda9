"""Fill vans with the day's parcels."""

from pricing import billable_weight


class Van:
    def __init__(self, plate, capacity_kg):
        self.plate = plate
        self.capacity_kg = capacity_kg
        self.parcels = []

    def fits(self, parcel):
        return total_weight([*self.parcels, parcel]) <= self.capacity_kg


def total_weight(parcels):
    total = 0
    for parcel in parcels:
        total += billable_weight(parcel)
    return total


def assign(parcels, vans):
    # TODO: keep fragile parcels on top
    left_over = []
    for parcel in parcels:
        for van in vans:
            if van.fits(parcel):
                van.parcels.append(parcel)
                break
        else:
            left_over.append(parcel)
    return left_over
