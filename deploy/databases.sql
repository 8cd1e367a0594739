-- Runs once, on an empty volume. Temporal and Galateo cannot read each other's data.
\getenv temporal_password TEMPORAL_DB_PASSWORD
\getenv galateo_password GALATEO_DB_PASSWORD
CREATE ROLE temporal LOGIN PASSWORD :'temporal_password';
CREATE ROLE galateo LOGIN PASSWORD :'galateo_password';
CREATE DATABASE temporal OWNER temporal;
CREATE DATABASE temporal_visibility OWNER temporal;
CREATE DATABASE galateo OWNER galateo;
REVOKE CONNECT ON DATABASE temporal, temporal_visibility, galateo FROM PUBLIC;
