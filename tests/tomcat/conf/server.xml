<?xml version="1.0" encoding="UTF-8"?>
<!-- The Tomcat that scripts/acceptance records: loopback only, on any free port. -->
<Server port="-1">
  <Service name="Catalina">
    <Connector address="127.0.0.1" port="0" maxThreads="16"/>
    <Engine name="Catalina" defaultHost="localhost">
      <Host name="localhost" appBase="webapps" autoDeploy="false"/>
    </Engine>
  </Service>
</Server>
