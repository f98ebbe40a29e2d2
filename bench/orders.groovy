// What bench/java/untuned/Groovy.java runs. It sets `seed`, and digests the last statement's value.
import groovy.json.JsonOutput
import groovy.transform.Canonical
import groovy.xml.MarkupBuilder

@Canonical
class Line {
    String product
    int quantity
    BigDecimal price

    BigDecimal getTotal() { quantity * price }
}

@Canonical
class Order {
    int id
    String customer
    List<Line> lines = []

    Order leftShift(Line line) { lines << line; this }

    def propertyMissing(String name) { lines.sum { it[name] } }
}

def random = new Random(seed)
def orders = (1..600).collect { id ->
    def order = new Order(id: id, customer: "customer ${random.nextInt(40)}")
    (1 + random.nextInt(6)).times {
        order << new Line("product ${random.nextInt(200)}", 1 + random.nextInt(9),
                          random.nextInt(10000) / 100)
    }
    order
}

def page = new StringWriter()
new MarkupBuilder(page).html {
    orders.groupBy { it.customer }.sort().each { customer, own ->
        h2("$customer: ${own*.total.sum()}")
        table {
            own.collectMany { it.lines }.findAll { it.product =~ /[0-6]$/ }.sort { -it.total }.each {
                line -> tr { td(line.product.capitalize()); td(line.total) }
            }
        }
    }
}
def sold = orders*.lines.flatten().inject([:].withDefault { 0 }) { counts, line ->
    counts[line.product] += line.quantity
    counts
}
page.toString() + JsonOutput.toJson(sold.sort { -it.value }.take(50))
