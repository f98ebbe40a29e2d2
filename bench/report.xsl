<?xml version="1.0"?>
<!-- What bench/java/Xalan.java applies: orders, grouped by customer and sorted. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="html"/>
  <xsl:key name="by-customer" match="order" use="@customer"/>

  <xsl:template match="/orders">
    <html>
      <body>
        <xsl:for-each select="order[generate-id() = generate-id(key('by-customer', @customer))]">
          <xsl:sort select="@customer"/>
          <xsl:variable name="orders" select="key('by-customer', @customer)"/>
          <h2><xsl:value-of select="concat(@customer, ': ', sum($orders/line/@quantity))"/></h2>
          <xsl:apply-templates select="$orders"/>
        </xsl:for-each>
      </body>
    </html>
  </xsl:template>

  <xsl:template match="order">
    <table id="order-{@id}">
      <xsl:apply-templates select="line">
        <xsl:sort select="@quantity * @price" data-type="number" order="descending"/>
      </xsl:apply-templates>
    </table>
  </xsl:template>

  <xsl:template match="line">
    <tr>
      <xsl:if test="position() mod 2 = 0">
        <xsl:attribute name="class">even</xsl:attribute>
      </xsl:if>
      <td><xsl:value-of select="translate(., 'p', 'P')"/></td>
      <td><xsl:value-of select="format-number(@quantity * @price div 100, '#,##0.00')"/></td>
    </tr>
  </xsl:template>
</xsl:stylesheet>
