# Prints a simulated soil survey: 20 spectra from each field, and 24 measured properties.
#   awk -v fields=200 -f make_fields.awk > fields.csv

# awk's own rand() differs between its versions.
function uniform() {
    state = state * 16807 % 2147483647
    return state / 2147483647
}

function normal() { return sqrt(-2 * log(uniform())) * cos(6.2831853 * uniform()) }

BEGIN {
    state = 12345
    printf "field"
    for (t = 1; t <= 24; t++) printf ",y%d", t
    for (c = 0; c < 40; c++) printf ",%d nm", 1100 + 20 * c
    print ""
    for (field = 1; field <= fields; field++) {
        # Six substances absorb. The last four properties do not depend on any.
        for (k = 0; k < 6; k++) level[k] = normal()
        for (t = 1; t <= 24; t++) offset[t] = normal()
        for (row = 0; row < 20; row++) {
            for (k = 0; k < 6; k++) amount[k] = level[k] + 0.5 * normal()
            printf "f%05d", field
            for (t = 1; t <= 24; t++) printf ",%.3f", (t <= 20 ? amount[t % 6] : 0) + t / 16 * offset[t] + 0.3 * normal()
            for (c = 0; c < 40; c++) {
                value = 0.2 * normal()
                for (k = 0; k < 6; k++) value += amount[k] * exp(-(c - 2 - 7 * k) ^ 2 / 30)
                printf ",%.3f", value
            }
            print ""
        }
    }
}
