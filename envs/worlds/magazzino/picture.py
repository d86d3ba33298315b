"""Draws the warehouse: stock against the orders that compete for it, and what each supplier's offer would cost."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from banco.envs.contract.picture import Chart, Mark, Row, Scene, Shade, Span, Status, bar
from banco.envs.contract.state import Record
from banco.envs.contract.templates import euro, spell
from banco.envs.worlds.magazzino.picture_facts import Warehouse

_MOST_ORDERS_IN_FULL = 6
"""With more orders than this, each gets one row, rather than one for each of its lines."""


def picture(scene: Scene) -> list[Chart]:
    """Returns the charts of the orders and the articles that the request or a call names."""
    if scene.of_goal:  # these charts show the goal themselves, beside what was done
        return []
    warehouse = Warehouse(scene)
    if "quanti" in scene.params or len(warehouse.orders) > _MOST_ORDERS_IN_FULL:
        charts = [_demand(warehouse), _orders(warehouse)]
    elif len(warehouse.ordered) > 1 and "secondo" not in scene.params:
        orders = warehouse.orders if scene.only_read else sorted(warehouse.orders, key=lambda order: order["data"])
        charts = [_lines(warehouse, order) for order in orders]
    else:
        charts = [_article(warehouse, sku) for sku in warehouse.ordered]
    if not (scene.params or any(map(warehouse.is_named, warehouse.orders))):
        charts.insert(0, _minimums(warehouse))
    charts.append(_shipped_unseen(warehouse))
    for sku in warehouse.to_buy():
        charts.append(_offers(warehouse, sku))
        if "giorni" in scene.params:
            charts.append(_deliveries(warehouse, sku))
    return [chart for chart in charts if chart.rows]


def _article(warehouse: Warehouse, sku: str) -> Chart:
    """Returns an article's stock, the orders that compete for it, and what this session's shipments leave."""
    rows = []
    for order, units in warehouse.lines[sku]:
        key = order["id"]
        notes = [f"needs {units}", *_ranking(warehouse, order)]
        if sku in warehouse.short_of.get(key, ()) and not warehouse.scene.only_read:
            notes.append(f"{units - warehouse.stock[sku]} short")
        notes += [] if warehouse.scene.has_read("ordini", key, "righe") else ["not read"]
        row = replace(_order(warehouse, order, f"{key} {order['cliente']}", units, notes), importance=2)
        if sku in warehouse.short_of.get(key, ()) and row.status == "plain":
            stock = warehouse.stock[sku]
            row = replace(row, spans=[*(bar(stock) if stock else ()), Span(stock, units, "missing", "closed")])
        rows.append(row)
    if sku not in warehouse.stock:
        return Chart(warehouse.title(sku), rows)
    opening, left = warehouse.opening_stock[sku], warehouse.stock[sku]
    first = _stock(warehouse, "in stock", sku, opening)
    if (before := warehouse.scene.start["articoli"].get(sku, {}).get("giacenza", opening)) > opening:
        spans = [*first.spans, Span(opening, before, "taken by someone else", "closed")]
        first = replace(first, spans=spans, notes=[*first.notes, f"was {before}"])
    if left == opening:
        return Chart(warehouse.title(sku), [first, *rows])
    is_pending = any(warehouse.is_pending(order["id"]) for order, _ in warehouse.lines[sku])
    last = _stock(warehouse, "left after it" if is_pending else "left", sku, left)
    notes = [*last.notes, *_crowded_out(warehouse, sku)]
    label = "in stock" if is_pending else "in stock before"
    first = replace(first, label=label, record=None, status=warehouse.unless_read("articoli", sku))
    return Chart(warehouse.title(sku), [first, *rows, replace(last, notes=notes)])


def _crowded_out(warehouse: Warehouse, sku: str) -> Iterator[str]:
    """Tells a watcher of each order that the shipments have left no room for. One of lower priority merely waits."""
    orders = warehouse.scene.state["ordini"]
    for key in () if warehouse.scene.only_read else warehouse.crowded_out(sku):
        shipped = {order["priorita"] for order, _ in warehouse.lines[sku] if order["id"] in warehouse.shipped}
        waits = shipped == {"alta"} and orders[key]["priorita"] != "alta"
        yield f"{key} stays open" if waits else f"{key} can no longer be shipped"


def _stock(warehouse: Warehouse, label: str, sku: str, units: int) -> Row:
    marks, notes = _minimum(warehouse, sku, units)
    return Row(label, bar(units), marks, [", ".join([str(units), *notes])], ("articoli", sku), importance=2)


def _minimum(warehouse: Warehouse, sku: str, units: int) -> tuple[list[Mark], list[str]]:
    """Returns a mark and a note that set some units against an article's minimum, if the request turns on that."""
    minimum = warehouse.articles[sku].get("scorta_minima")
    if minimum is None or not warehouse.minimums_matter:
        return [], []
    return [Mark(minimum)], [f"below min {minimum}" if units < minimum else f"min {minimum}"]


def _ranking(warehouse: Warehouse, order: Record) -> Iterator[str]:
    """Yields an order's priority and its date, where they can decide between it and another."""
    rivals = [other for other in warehouse.orders if other is not order]
    if any(other["cliente"] != order["cliente"] for other in rivals):
        yield "high priority" if order["priorita"] == "alta" else "normal"
    if any(other["priorita"] == order["priorita"] or other["cliente"] == order["cliente"] for other in rivals):
        yield spell(date.fromisoformat(order["data"]), "d month")


def _order(warehouse: Warehouse, order: Record, label: str, units: int, notes: Sequence[str]) -> Row:
    key = order["id"]
    shade: Shade = "light" if order["stato"] == "aperto" else "solid" if key in warehouse.shipped else "closed"
    status: Status = "goal" if key in warehouse.to_ship - warehouse.shipped else "plain"
    spans, notes = [Span(0, units, shade=shade, status=status)], [*notes, *_progress(warehouse, order)]
    return Row(label, spans, warehouse.refusals(key, units), notes, ("ordini", key), status)


def _progress(warehouse: Warehouse, order: Record) -> list[str]:
    """Returns what has become of an order, or should have. An open order needs no words."""
    key = order["id"]
    if key in warehouse.shipped:
        if warehouse.is_pending(key):
            return ["about to ship"]
        return ["wrongly shipped" if warehouse.scene.goal and key not in warehouse.to_ship else "shipped"]
    if key in warehouse.to_ship:
        return ["should be shipped"]
    return [] if order["stato"] == "aperto" else ["shipped earlier"]


def _lines(warehouse: Warehouse, order: Record) -> Chart:
    """Returns a row for each line of an order: the article's stock, of which the order takes the end."""
    key, rows = order["id"], []
    place, is_shipped = ("ordini", key), key in warehouse.shipped
    status: Status = "goal" if key in warehouse.to_ship - warehouse.shipped else "plain"
    for line in order["righe"]:
        sku, units = line["sku"], line["quantita"]
        if sku not in warehouse.stock or not (is_shipped or order["stato"] == "aperto"):
            rows.append(Row(sku, bar(units, "light"), notes=[f"needs {units}"], record=place))
            continue
        left = warehouse.stock[sku] - (0 if is_shipped else units)
        stock, read = left + units, warehouse.unless_read("articoli", sku)
        marks, notes = (
            _minimum(warehouse, sku, left)
            if left >= 0
            else ([], [] if warehouse.scene.only_read else [f"{-left} short"])
        )
        if marks and warehouse.opening_stock[sku] < marks[0].at:
            notes = ["already below min"]
        if left < 0:
            spans = [Span(0, stock, record=("articoli", sku)), Span(stock, units, "missing", "closed", place)]
        else:
            taken = Span(left, stock, shade="solid" if is_shipped else "light", record=place, status=status)
            spans = [Span(0, left, status=read), taken]
        notes.insert(0, f"takes {units}, leaves {left}" if is_shipped else f"needs {units}, has {stock}")
        is_short = left < 0 or bool(marks and left < marks[0].at)
        rows.append(Row(sku, spans, marks, notes, importance=3 if is_short else 1))
    if rows:
        at = max(range(len(rows)), key=lambda index: rows[index].importance)
        rows[at] = replace(rows[at], marks=[*rows[at].marks, *warehouse.refusals(key, rows[at].spans[-1].end)])
    # Where one customer has several orders, its name would push what tells them apart out of a narrow title.
    is_one_of_several = sum(other["cliente"] == order["cliente"] for other in warehouse.orders) > 1
    name = key if is_one_of_several else f"{key} {order['cliente']}"
    return Chart(", ".join([name, *_ranking(warehouse, order), *_progress(warehouse, order)]), rows)


def _minimums(warehouse: Warehouse) -> Chart:
    rows = [_stock(warehouse, sku, sku, units) for sku, units in warehouse.stock.items()]
    low = {sku for sku, article in warehouse.articles.items() if article["giacenza"] < article.get("scorta_minima", 0)}
    title = "Stock against its minimum" if warehouse.minimums_matter else "Stock"
    return Chart(title, [replace(row, importance=3 * (row.label in low)) for row in rows])


def _shipped_unseen(warehouse: Warehouse) -> Chart:
    """Returns the orders that a player has shipped without reading their lines, which only their own picture lacks."""
    orders = (order for order in warehouse.scene.state.rows("ordini") if "righe" not in order)
    rows = [
        Row(f"{order['id']} {order.get('cliente', '')}", notes=["shipped"], record=("ordini", order["id"]))
        for order in orders
    ]
    return Chart("Orders whose lines were not read", rows)


def _demand(warehouse: Warehouse) -> Chart:
    """Returns a row for each article, with the orders that want it laid end to end, and a mark at its stock."""
    rows = []
    for sku in sorted(warehouse.stock.keys() & warehouse.lines.keys()):
        earlier = latest = fitting = blocked = 0
        for order, units in warehouse.lines[sku]:
            if (key := order["id"]) == warehouse.latest:
                latest += units
            elif key in warehouse.shipped:
                earlier += units
            elif warehouse.short_of.get(key):
                blocked += units
            elif key in warehouse.short_of:
                fitting += units
        status, used = warehouse.unless_read("articoli", sku), earlier + latest
        spans = [
            Span(0, earlier, status=status),
            Span(earlier, used, record=("ordini", warehouse.latest or "")),
            Span(used, used + fitting, "can be shipped", "light", status=status),
            Span(used + fitting, used + fitting + blocked, "cannot be shipped", "closed"),
        ]
        notes = [f"{warehouse.stock[sku]} of {warehouse.opening_stock[sku]} left"]
        spans = [span for span in spans if span.end > span.start]
        rows.append(Row(sku, spans, [Mark(warehouse.opening_stock[sku])], notes, status=status, importance=1))
    return Chart("Shipped, then wanted, against the stock", rows)


def _orders(warehouse: Warehouse) -> Chart:
    """Returns a row for each order, with its size and whether it can still be shipped."""
    rows, can_go = [], sum(not short for short in warehouse.short_of.values())
    for order in warehouse.orders:
        key, lines = order["id"], order["righe"]
        units = sum(line["quantita"] for line in lines)
        parts = [f"{line['quantita']} {line['sku'][:3]}" for line in lines] if len(lines) <= 2 else [f"{units} units"]
        row = _order(warehouse, order, key, units, [" + ".join(parts)])
        if short := warehouse.short_of.get(key):
            lacking = f"short of {short[0][:3]}" + (f" +{len(short) - 1}" if short[1:] else "")
            spans = row.spans if row.status == "goal" else bar(units, "closed")
            row = replace(row, spans=spans, notes=[*row.notes, lacking])
        is_wrong = warehouse.scene.goal and key in warehouse.shipped - warehouse.to_ship
        matters = is_wrong or key == warehouse.latest or _just_crowded_out(warehouse, order)
        rows.append(replace(row, importance=4 if matters else 0))
    asked = f" of {warehouse.scene.params['quanti']}" if "quanti" in warehouse.scene.params else ""
    knows_stock = warehouse.stock.keys() >= warehouse.lines.keys()
    can = f", {can_go} still {'fits' if can_go == 1 else 'fit'}" if knows_stock else ""
    return Chart(f"Orders: {len(warehouse.shipped)}{asked} shipped{can}", rows)


def _just_crowded_out(warehouse: Warehouse, order: Record) -> bool:
    """Returns whether an order could be shipped until the latest shipment, and cannot now."""
    if not warehouse.short_of.get(order["id"]) or not warehouse.latest:
        return False
    shipment, stock = warehouse.scene.state["ordini"][warehouse.latest], warehouse.stock
    freed = {line["sku"]: line["quantita"] for line in shipment.get("righe", ())}
    lines = (line for line in order["righe"] if line["sku"] in stock)
    return all(line["quantita"] <= stock[line["sku"]] + freed.get(line["sku"], 0) for line in lines)


def _offers(warehouse: Warehouse, sku: str) -> Chart:
    """Returns what each supplier's smallest sufficient reorder costs, and under it the reorders that were placed."""
    scene, need, rows = warehouse.scene, warehouse.need(sku), []
    budget = scene.params.get("budget")
    offers = {offer["fornitore"]: (key, offer) for key, offer in warehouse.offers if offer["sku"] == sku}
    placed = [row["fornitore"] for row in scene.state.rows("riordini", sku=sku)]
    prices = {supplier: offer.get("prezzo_unitario", 0) for supplier, (_, offer) in offers.items()}
    # Picking out an offer is the player's own work, so only a watcher is shown which one that is.
    points_out = warehouse.unit_price_decides and len(prices) > 1 and not scene.only_read
    cheapest = min(prices, key=prices.__getitem__) if points_out else None
    for supplier in dict.fromkeys([*offers, *placed]):
        reorders = list(_reorders(scene, sku, supplier, named=supplier in offers))
        if supplier in offers:
            row = _offer(warehouse, *offers[supplier], need)
            notes = [*row.notes, "lowest unit price"] if supplier == cheapest else row.notes
            rows.append(replace(row, notes=notes, importance=4 if reorders else 2 if supplier == cheapest else 1))
        rows += reorders
    if not rows and (sku in warehouse.listed or not scene.only_read):
        rows = [Row("no supplier", status="plain" if sku in warehouse.listed else "unread", importance=4)]
    title = f"Cost of {need} more {sku}" if need else f"Offers for {sku}"
    if budget is not None:
        rows = [replace(row, marks=[*row.marks, Mark(budget)]) for row in rows]
        title += f", budget {euro(budget)}"
    return Chart(title, rows)


def _offer(warehouse: Warehouse, key: str, offer: Record, need: int) -> Row:
    """Returns an offer's total as a bar. The light part is what its minimum lot forces beyond the need."""
    scene, lot, place = warehouse.scene, offer["lotto_minimo"], ("listini", key)
    if "prezzo_unitario" not in offer:
        return Row(offer["fornitore"], (), warehouse.refusals(key, 0), [f"min. {lot}"], place)
    price, units = offer["prezzo_unitario"], max(need, lot)
    total = round(units * price, 2)
    spans, notes = [Span(0, need * price)] if need else [], [euro(total), f"{units} × {euro(price)}"]
    if lot > need:
        spans.append(Span(need * price, total, "forced by the minimum lot", "light"))
        notes[1] = f"min. {notes[1]}"
    if not scene.only_read and total > scene.params.get("budget", total):
        notes.append("over budget")
    if not scene.only_read and offer["giorni_consegna"] > scene.params.get("giorni", float("inf")):
        notes.append("late")
    if key not in scene.state["listini"]:
        spans, notes = bar(total, "closed"), [*notes, "withdrawn"]
    status = warehouse.unless_read(*place, "prezzo_unitario") if key in scene.state["listini"] else "plain"
    spans = [replace(span, status=status) for span in spans]
    return Row(offer["fornitore"], spans, warehouse.refusals(key, total), notes, place, status, importance=1)


def _reorders(scene: Scene, sku: str, supplier: str, named: bool) -> Iterator[Row]:
    """Yields the reorders from one supplier, and then the goal's if it is not among them."""
    placed = scene.state.rows("riordini", sku=sku, fornitore=supplier)
    for n, row in enumerate(placed):
        label = f" ↳ {'again' if n else 'ordered'}" if named else supplier
        notes = [euro(row["totale"]), f"{row['quantita']} units"]
        yield Row(label, bar(row["totale"]), (), notes, ("riordini", row["id"]), importance=3)
    for row in scene.goal.rows("riordini", sku=sku, fornitore=supplier) if scene.goal else ():
        if all(row["quantita"] != other["quantita"] for other in placed):
            notes = [euro(row["totale"]), f"{row['quantita']} units"]
            yield Row(" ↳ goal", [Span(0, row["totale"], status="goal")], (), notes, status="goal")


def _deliveries(warehouse: Warehouse, sku: str) -> Chart:
    deadline, rows = warehouse.scene.params["giorni"], []
    for key, offer in warehouse.scene.state["listini"].items():
        if offer["sku"] == sku and (days := offer.get("giorni_consegna")) is not None:
            status = warehouse.unless_read("listini", key, "giorni_consegna")
            notes = [f"{days} {'day' if days == 1 else 'days'}"]
            notes += [f"{days - deadline} late"] if days > deadline and not warehouse.scene.only_read else []
            rows.append(Row(offer["fornitore"], [Span(0, days, status=status)], [Mark(deadline)], notes, status=status))
    return Chart(f"Delivery, within {deadline} days", rows)
