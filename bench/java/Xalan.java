import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.Random;
import javax.xml.transform.Templates;
import javax.xml.transform.TransformerException;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.stream.StreamResult;
import javax.xml.transform.stream.StreamSource;

/** Apache Xalan turns lists of orders into grouped and sorted HTML reports. */
public final class Xalan {
    private static final int DOCUMENTS = 550;
    private static final int ORDERS = 400;

    private static String document(Random random) {
        StringBuilder xml = new StringBuilder("<orders>");
        for (int order = 0; order < ORDERS; order++) {
            xml.append("<order id='" + order + "' customer='c" + random.nextInt(40) + "'>");
            for (int lines = 1 + random.nextInt(6); lines > 0; lines--) {
                xml.append("<line quantity='" + (1 + random.nextInt(9)) + "' price='"
                    + random.nextInt(10_000) + "'>product " + random.nextInt(500) + "</line>");
            }
            xml.append("</order>");
        }
        return xml.append("</orders>").toString();
    }

    private static StreamSource source(String text) {
        return new StreamSource(new StringReader(text));
    }

    public static void main(String[] args) throws IOException, TransformerException {
        TransformerFactory factory = TransformerFactory.newInstance(
            "org.apache.xalan.processor.TransformerFactoryImpl", null);
        Templates stylesheet = factory.newTemplates(source(Workload.resource("report.xsl")));
        Random random = new Random(1);
        long characters = 0;
        long checksum = 0;
        for (long left = Workload.scaled(args, DOCUMENTS); left > 0; left--) {
            StringWriter html = new StringWriter();
            stylesheet.newTransformer().transform(source(document(random)), new StreamResult(html));
            characters += html.getBuffer().length();
            checksum = checksum * 31 + html.toString().hashCode();
        }
        System.out.printf("%d characters, checksum %x%n", characters, checksum);
    }
}
