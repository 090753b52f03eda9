# Words that a request may use beyond its brief when there is no judge. None of them may add a
# task or a constraint: no "not", "only", "first" or "latest", and no verb that changes anything.
everyday: >-
  a an the is are be it its there that of in on at for to from with about as by into within inside
  what which who how do does has have had can could would will you i me please kindly hey hi hello
  ok okay thanks thank quick quickly question just so want need like let know tell show give see
  look take find out check get help curious wondering if am was able possible mind provide
  information details named called located understand up s us
# These would turn a general question into one about the user's own data.
about_own_data: >-
  my our this we here all list display view pull bring go ahead current currently now right
  available present
joining: and also both as well plus then too each these those two respectively
