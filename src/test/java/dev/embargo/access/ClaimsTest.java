package dev.embargo.access;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tokens in each provider's shape, without the claims that all have. */
class ClaimsTest {
  private static final OidcClient CLIENT = new OidcClient("console", List.of("embargo"), List.of());

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          Keycloak's client role; viewer; typ: 'Bearer', groups: ['operator'], realm_access: {roles: ['operator']}, resource_access: {embargo: {roles: ['viewer']}, shop: {roles: ['operator']}}
          Keycloak's role of the console; viewer; typ: 'Bearer', nonce: 'n', resource_access: {console: {roles: ['viewer']}}
          Keycloak's realm roles under other names; ; typ: 'Bearer', sub: 'f:a|b', roles: ['operator'], permissions: ['operator']
          Entra ID's user; viewer; ver: '2.0', tid: 't', azp: 'a', scp: 'console', roles: ['viewer'], groups: ['operator']
          Entra ID's program; producer; ver: '2.0', tid: 't', azp: 'a', azpacr: '1', roles: ['producer']
          Entra ID's program in version 1; producer; ver: '1.0', tid: 't', appid: 'a', roles: ['producer']
          Auth0's user; viewer; sub: 'auth0|17', azp: 'a', scope: 'openid operator', permissions: ['viewer']
          Auth0's program; producer; sub: 'a@clients', azp: 'a', gty: 'client-credentials', permissions: ['producer']
          another provider's; ; sub: '17', client_id: 'a', groups: ['operator'], roles: ['operator'], permissions: ['operator']
          """)
  void anAccessTokenGivesOnlyTheRolesThatWereGivenForEmbargo(String shape, String role, String json)
      throws IOException {
    assertThat(claims(json).areOfAnAccessToken()).isTrue();
    assertThat(claims(json).rolesFor(CLIENT))
        .containsExactlyElementsOf(role == null ? List.of() : List.of(role));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          Keycloak; typ: 'ID', azp: 'embargo', client_id: 'embargo', resource_access: {embargo: {roles: ['operator']}}
          Entra ID; ver: '2.0', tid: 't', roles: ['operator']
          Auth0; sub: 'auth0|17', azp: 'a', sid: 's'
          Cognito; token_use: 'id', client_id: 'a'
          one with a hash of its access token; client_id: 'a', at_hash: 'h'
          the least that the standard asks; sub: '17'
          """)
  void anIdTokenIsNoAccessToken(String shape, String json) throws IOException {
    assertThat(claims(json).areOfAnAccessToken()).isFalse();
  }

  private static Claims claims(String json) throws IOException {
    return new Claims(
        JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES, JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
            .build()
            .readTree("{" + json + "}"));
  }
}
