// The entry of tactus-client.js. A page with no import map has no other way to reach @tactus/client/api.
export * from "@tactus/client";
export * as api from "@tactus/client/api";
